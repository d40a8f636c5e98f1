/* Under FreeRTOS, the radio's interrupt inserts the id of each packet that it hears, and a task
   asks whether a packet was heard. */
#include "FreeRTOS.h"
#include "bloomwire.h"
#include "board.h"
#include "heard.h" /* from `bloomwire plan` */
#include "task.h"

static bloomwire_filter heard;
static uint8_t memory[HEARD_BYTES];

/* The radio is played by interrupt 0, whose packets are numbered from 0. */
#define INTERRUPT_ENABLE (*(volatile uint32_t *)0xe000e100)
#define INTERRUPT_RAISE (*(volatile uint32_t *)0xe000e200)
enum { PACKETS = 300, REMEMBERED = 256 };
static volatile uint32_t packets;

void vApplicationTickHook(void) {
    if (packets < PACKETS) INTERRUPT_RAISE = 1;
}

/* No task can interrupt a handler, so the handler needs no lock. */
static void on_packet(void) {
    board_require(bloomwire_insert_u64(&heard, packets) >= 0, "inserting");
    packets++;
}

/* A window's insert may clear a generation, so the handler must wait while a task asks. */
static bool may_have_heard(uint32_t id) {
    taskENTER_CRITICAL();
    const bloomwire_status answer = bloomwire_contains_u64(&heard, id);
    taskEXIT_CRITICAL();
    return answer != BLOOMWIRE_ABSENT;
}

static void ask(void *unused) {
    (void)unused;
    for (uint32_t count; (count = packets) < PACKETS;) {
        if (count > 0) board_require(may_have_heard(count - 1), "finding the latest packet");
    }
    uint32_t found = 0, strangers = 0;
    for (uint32_t id = PACKETS - REMEMBERED; id < PACKETS; id++) found += may_have_heard(id);
    for (uint32_t id = PACKETS; id < PACKETS + 1000; id++) strangers += may_have_heard(id);
    board_require(strangers < 10, "refusing packets that never came");
    board_print_number(found);
    board_print(" of the last 256 packets were found\n");
    board_exit(0);
}

/* The board's table of handlers goes on here, from its fifth entry to interrupt 0. */
void SVC_Handler(void), PendSV_Handler(void), SysTick_Handler(void);
__attribute__((used, section(".boot"))) static void (*const handlers[])(void) = {
    [7] = SVC_Handler, [10] = PendSV_Handler, [11] = SysTick_Handler, [12] = on_packet};

int main(void) {
    static const bloomwire_geometry geometry = {
        .kind = HEARD_KIND, .hashes = HEARD_HASHES, .generations = HEARD_GENERATIONS,
        .cells = HEARD_CELLS, .capacity = HEARD_CAPACITY, .rate = HEARD_RATE};
    static StaticTask_t task;
    static StackType_t stack[256];
    const bloomwire_status status = bloomwire_init_with(
        &heard, bloomwire_use_window(), bloomwire_use_siphash13(), &geometry, NULL, memory, sizeof memory);
    board_require(status == BLOOMWIRE_OK, "making the filter");
    INTERRUPT_ENABLE = 1;
    xTaskCreateStatic(ask, "ask", sizeof stack / sizeof *stack, NULL, 1, stack, &task);
    vTaskStartScheduler();
    return 1;
}
