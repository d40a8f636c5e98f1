//! The names that generated C source cannot define. It may be compiled as C or as C++.

/// Keywords up to C23 and C++23, GNU C's own words, and names from `stddef.h`.
const TAKEN: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char \
    char8_t char16_t char32_t class co_await co_return co_yield compl concept const const_cast \
    consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum \
    explicit export extern false float for friend goto if inline int long mutable namespace new \
    noexcept not not_eq nullptr operator or or_eq private protected public register \
    reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast \
    struct switch template this thread_local throw true try typedef typeid typename typeof \
    typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq \
    i386 linux unix main std NULL max_align_t nullptr_t offsetof ptrdiff_t size_t unreachable";

/// How the limits in `stdint.h` start and end.
const LIMITED: [&str; 7] = [
    "INT",
    "UINT",
    "PTRDIFF",
    "SIG_ATOMIC",
    "SIZE",
    "WCHAR",
    "WINT",
];
const LIMITS: [&str; 4] = ["_MIN", "_MAX", "_WIDTH", "_C"];

pub fn is_taken(name: &str) -> bool {
    let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    TAKEN.split(' ').any(|word| word == name)
        || starts(&["int", "uint"]) && name.ends_with("_t")
        || starts(&LIMITED) && LIMITS.iter().any(|end| name.ends_with(end))
}
