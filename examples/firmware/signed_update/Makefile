# The signed update, for the Cortex-M0. `cargo xtask firmware` fetches micro-ecc and Mbed TLS, builds
# it with and without its verifier, and runs both.

ROOT = ../../..
OUT = $(ROOT)/target/firmware-examples/signed_update
BLOOMWIRE = bloomwire
BLOOMWIRE_ARCHIVE = $(ROOT)/target/xtask/firmware/cortex-m0/libbloomwire.a
MICRO_ECC = micro-ecc
MBEDTLS = mbedtls
# The trial cuts the power at one flash operation in so many.
CUT_EVERY = 1

CC = arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -Os -ffunction-sections -fdata-sections
CFLAGS = -std=c11 -Wall -Wextra -Wpedantic -Werror
CPPFLAGS = -I. -I../board -I$(OUT) -I$(ROOT)/include -isystem $(MICRO_ECC) -isystem $(MBEDTLS)/include \
	-DCUT_EVERY=$(CUT_EVERY) -DMBEDTLS_CONFIG_FILE='"sha256_config.h"' -DuECC_SUPPORT_COMPRESSED_POINT=0 \
	$(foreach curve,secp160r1 secp192r1 secp224r1 secp256k1,-DuECC_SUPPORTS_$(curve)=0)
LINK = $(CC) $(CFLAGS) $(CPPFLAGS) -L../board -Tcortex-m.ld -Wl,--gc-sections,--fatal-warnings \
	-o $@ $(filter %.c %.o,$^) $(BLOOMWIRE_ARCHIVE) -nostartfiles --specs=nano.specs
DOOR = door.c trial.c ../board/board.c ../board/cortex-m.c $(BLOOMWIRE_ARCHIVE)

$(shell mkdir -p $(OUT)/signed $(OUT)/unsigned)

.PHONY: all
.DELETE_ON_ERROR:
.SECONDARY:
all: $(foreach build,signed unsigned,$(OUT)/$(build)/firmware.elf $(OUT)/$(build)/flash.bin)

$(OUT)/signed/firmware.elf: $(DOOR) $(OUT)/verifier.o $(OUT)/uECC.o $(OUT)/sha256.o $(OUT)/platform_util.o
	$(LINK)
$(OUT)/unsigned/firmware.elf: $(DOOR)
	$(LINK) -DDOOR_UNSIGNED

$(OUT)/verifier.o: verifier.c $(OUT)/public_key.inc
	$(CC) $(CFLAGS) $(CPPFLAGS) -c $< -o $@
$(OUT)/uECC.o: $(MICRO_ECC)/uECC.c
	$(CC) $(CPPFLAGS) -c $< -o $@
$(OUT)/%.o: $(MBEDTLS)/library/%.c
	$(CC) $(CPPFLAGS) -c $< -o $@

$(OUT)/%.pem:
	openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out $@
$(OUT)/public_key.inc: $(OUT)/key.pem
	openssl pkey -in $< -pubout -outform DER | tail -c 64 | od -An -v -tx1 | sed 's/ \(..\)/0x\1,/g' > $@

# What the server does each day. List n revokes 2,000 of 10,000 badges, from badge 20 n on.
$(OUT)/8.bloom: $(OUT)/key.pem
	cd $(OUT) && options='--kind static --verbatim --key-type int -p 1% --serial 1' && for n in 1 2 3 4 5 6 7 8; do \
	    seq $$((20 * n)) $$((20 * n + 1999)) > revoked.txt && \
	    { seq 0 $$((20 * n - 1)); seq $$((20 * n + 2000)) 9999; } > good.txt && \
	    $(BLOOMWIRE) build revoked.txt --never good.txt $$options -o $$n.bloom && \
	    $(BLOOMWIRE) sign $$n.bloom --key key.pem || exit; \
	    options="--kind static --amend $$n.bloom"; \
	done
$(OUT)/forged.bloom: $(OUT)/8.bloom $(OUT)/forger.pem
	cp $< $@
	$(BLOOMWIRE) sign $@ --key $(OUT)/forger.pem
$(OUT)/%.patch: $(OUT)/forged.bloom
	$(BLOOMWIRE) diff $(OUT)/$(subst -,.bloom $(OUT)/,$*).bloom -o $@

# Two slots, with list 1 as the factory wrote it; room for trial.c; and then the offers in turn.
OFFERS = 1-2.patch 2-3.patch 3-4.patch 4-6.patch 3.bloom 6-7.patch 7-forged.patch 7-8.patch
$(OUT)/%/flash.bin: $(addprefix $(OUT)/,$(filter %.patch,$(OFFERS)))
	LC_ALL=C tr '\0' '\377' < /dev/zero 2> /dev/null | cat $(OUT)/1.bloom - | head -c 16384 > $@
	head -c 32768 /dev/zero >> $@
	for offer in $(addprefix $(OUT)/,$(OFFERS)); do \
	    printf %08d $$(wc -c < $$offer) | cat - $$offer /dev/zero | head -c 4096; \
	done >> $@
