# Builds the C examples for one board, by default the Cortex-M0. `cargo xtask firmware` runs them.

ROOT = ../..
OUT = $(ROOT)/target/firmware-examples
BLOOMWIRE = bloomwire
BLOOMWIRE_INCLUDE = $(ROOT)/include
BLOOMWIRE_ARCHIVE = $(ROOT)/target/xtask/firmware/cortex-m0/libbloomwire.a

CC = arm-none-eabi-gcc
CPU = -mcpu=cortex-m0 -mthumb
SUPPORT = cortex-m
LAYOUT = $(SUPPORT)
SYSTEM = -nostartfiles --specs=nano.specs

CFLAGS = $(CPU) -std=c11 -Os -ffunction-sections -fdata-sections -Wall -Wextra -Wpedantic -Werror
CPPFLAGS = -Iboard -I$(@D)
LDFLAGS = -Lboard -T$(LAYOUT).ld -Wl,--fatal-warnings

# All that the library asks of a build:
CPPFLAGS += -I$(BLOOMWIRE_INCLUDE)
LDFLAGS += -Wl,--gc-sections
LDLIBS += $(BLOOMWIRE_ARCHIVE)

EXAMPLES = deny_list dns_filter external_flash list_update packet_dedup
$(shell mkdir -p $(EXAMPLES:%=$(OUT)/%))

ERASED = LC_ALL=C tr '\0' '\377' < /dev/zero 2> /dev/null

.PHONY: all
.DELETE_ON_ERROR:
all: $(EXAMPLES:%=$(OUT)/%/firmware.elf)

$(OUT)/%/firmware.elf: %.c board/board.c board/$(SUPPORT).c $(BLOOMWIRE_ARCHIVE)
	$(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^) $(LDLIBS) $(SYSTEM)

# The deny list is compiled into the image. `seq` stands in for your own lists, one key a line.
LIST = $(OUT)/deny_list
$(LIST)/firmware.elf: $(LIST)/deny_list_data.c
$(LIST)/revoked.txt:
	seq -f badge-%05.0f 0 1999 > $@
$(LIST)/good.txt:
	seq -f badge-%05.0f 2000 21999 > $@
$(LIST)/deny_list_data.c: $(LIST)/revoked.txt $(LIST)/good.txt
	$(BLOOMWIRE) build $< -p 1% --kind static --never $(LIST)/good.txt -o $(LIST)/revoked.bloom
	$(BLOOMWIRE) emit $(LIST)/revoked.bloom --lang c --name deny_list -o $@

# So is the blocklist, which here is 2,000 of an ad blocker's rules and one exception.
DNS = $(OUT)/dns_filter
$(DNS)/firmware.elf: $(DNS)/dns_filter_data.c
$(DNS)/dns_filter_data.c:
	seq -f '||ads%.0f.example^' 2000 > $(DNS)/rules.txt
	echo '@@||ok.ads7.example^' >> $(DNS)/rules.txt
	$(BLOOMWIRE) build $(DNS)/rules.txt --key-type domain -p 0.1% --kind static -o $(DNS)/dns.bloom
	$(BLOOMWIRE) emit $(DNS)/dns.bloom --lang c --name dns_filter -o $@

# The file goes on the flash chip as it is.
$(OUT)/external_flash/firmware.elf: $(OUT)/external_flash/flash.bin
$(OUT)/external_flash/flash.bin:
	seq 9400000000 9400049999 | $(BLOOMWIRE) build --key-type int -p 1% --kind blocked -o $@

# The window starts empty, so the host gives only its size, and an erased chip.
$(OUT)/packet_dedup/firmware.elf: $(OUT)/packet_dedup/recent.h $(OUT)/packet_dedup/flash.bin
$(OUT)/packet_dedup/recent.h:
	$(BLOOMWIRE) plan -n 1000 -p 1% --kind window --lang c --name recent > $@
$(OUT)/packet_dedup/flash.bin:
	$(ERASED) | head -c 8192 > $@

# The factory writes version 1 at the start of the first slot. The patch goes further up.
UPDATE = $(OUT)/list_update
$(UPDATE)/firmware.elf: $(UPDATE)/flash.bin
$(UPDATE)/flash.bin:
	seq 0 1999 | $(BLOOMWIRE) build -n 2500 --kind blocked --key-type int --metadata 1 -o $(@D)/1.bloom
	seq 0 2019 | $(BLOOMWIRE) build --like $(@D)/1.bloom --metadata 2 -o $(@D)/2.bloom
	$(BLOOMWIRE) diff $(@D)/1.bloom $(@D)/2.bloom -o $(@D)/2.patch
	$(ERASED) | cat $(@D)/1.bloom - | head -c 12288 | cat - $(@D)/2.patch > $@
