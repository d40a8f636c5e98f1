//! Rust's code for Arm calls `__aeabi_memcpy` and its kin, which `libgcc` and many small C libraries
//! lack. These private symbols send each call on to the C function, and take no stack.
//!
//! They are in assembly because the compiler would turn a call of `memset` back into one of them.

/// A function with several names that runs some instructions and jumps to `$to`, however far that is.
macro_rules! forward {
    ([$($name:literal),+] => $($instruction:literal,)* to $to:literal) => {
        core::arch::global_asm!(
            concat!(".pushsection .text", $(".", $name,)+ ", \"ax\", %progbits"),
            ".p2align 2",
            $(concat!(".type ", $name, ", %function\n.thumb_func\n", $name, ":"),)+
            $($instruction,)*
            concat!("ldr r3, =", $to),
            "bx r3",
            ".ltorg",
            $(concat!(".size ", $name, ", . - ", $name),)+
            ".popsection",
        );
    };
}

forward!(["__aeabi_memcpy", "__aeabi_memcpy4", "__aeabi_memcpy8"] => to "memcpy");
forward!(["__aeabi_memmove", "__aeabi_memmove4", "__aeabi_memmove8"] => to "memmove");
// These take the length second, and the byte third or not at all.
forward!(["__aeabi_memset", "__aeabi_memset4", "__aeabi_memset8"] =>
    "movs r3, r1", "movs r1, r2", "movs r2, r3", to "memset");
forward!(["__aeabi_memclr", "__aeabi_memclr4", "__aeabi_memclr8"] =>
    "movs r2, r1", "movs r1, #0", to "memset");
