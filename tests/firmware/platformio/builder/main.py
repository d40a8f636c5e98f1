"""Tells PlatformIO how to build for an Arduino Uno."""

from SCons.Script import Default, DefaultEnvironment

CORE = "/usr/share/arduino/hardware/arduino/avr"
CPU = ["-mmcu=atmega328p", "-Os"]

env = DefaultEnvironment()
env.Replace(AR="avr-ar", AS="avr-gcc", CC="avr-gcc", CXX="avr-g++", RANLIB="avr-ranlib")
env.Append(
    CCFLAGS=[*CPU, "-ffunction-sections", "-fdata-sections"],
    CXXFLAGS=["-std=gnu++11", "-fno-exceptions", "-fno-threadsafe-statics"],
    # Debian's core needs DECIMAL_DIG, which Debian's compiler gives only to C.
    CPPDEFINES=[("F_CPU", "16000000L"), ("ARDUINO", 10807), ("DECIMAL_DIG", "__DECIMAL_DIG__")],
    CPPPATH=[f"{CORE}/cores/arduino", f"{CORE}/variants/standard"],
    LINKFLAGS=[*CPU, "-Wl,--gc-sections"],
)
env.Prepend(LIBS=[env.BuildLibrary("$BUILD_DIR/core", f"{CORE}/cores/arduino", "+<*> -<*.S>")])
env.ConvertInoToCpp()
Default(env.BuildProgram())
