/* FreeRTOS on the Cortex-M0, with no heap. Bloomwire needs no setting here. */
#define configCPU_CLOCK_HZ 16000000
#define configTICK_RATE_HZ 1000
#define configTICK_TYPE_WIDTH_IN_BITS TICK_TYPE_WIDTH_32_BITS
#define configUSE_PREEMPTION 1
#define configMAX_PRIORITIES 2
#define configMINIMAL_STACK_SIZE 96
#define configSUPPORT_DYNAMIC_ALLOCATION 0
#define configSUPPORT_STATIC_ALLOCATION 1
#define configKERNEL_PROVIDED_STATIC_MEMORY 1
#define configUSE_IDLE_HOOK 0
#define configUSE_TICK_HOOK 1
#define configENABLE_MPU 0
/* The Cortex-M0 has no register that this check could read. */
#define configCHECK_HANDLER_INSTALLATION 0
