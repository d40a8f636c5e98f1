// Stops a sketch after its first loop, which ends the simulator's run.
#include <Arduino.h>
#include <avr/sleep.h>

void serialEventRun() {
  Serial.flush();
  cli();
  sleep_mode();
}
