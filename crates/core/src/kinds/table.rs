//! Which kinds have what, and the macros that go from a `Kind` to its type.

/// Calls `$then!` with the other arguments in brackets, and then the kinds of one row.
#[rustfmt::skip]
macro_rules! kinds_with {
    // The traits in `abilities`.
    (Insert $then:ident $with:tt) => { $then! { $with Classic Blocked Counting Scalable Window Cuckoo Timed Elastic } };
    (Remove $then:ident $with:tt) => { $then! { $with Counting Cuckoo Elastic } };
    (Merge $then:ident $with:tt) => { $then! { $with Classic Blocked Counting Elastic } };
    (Fold $then:ident $with:tt) => { $then! { $with Classic Blocked Counting Elastic } };
    (Turn $then:ident $with:tt) => { $then! { $with Window } };
    (Share $then:ident $with:tt) => { $then! { $with Classic Blocked } };
    (Expire $then:ident $with:tt) => { $then! { $with Timed } };
    // `layout::Validate`. In the other kinds any bytes are valid.
    (Validate $then:ident $with:tt) => { $then! { $with Scalable Window Static Cuckoo Timed Elastic } };
    // The payload's length differs from `bytes` as keys arrive, so `validate` checks it.
    (Growth $then:ident $with:tt) => { $then! { $with Scalable Elastic } };
    // `const fn start` and `bytes_at`. The other kinds start as zeros, and keep their size.
    (Start $then:ident $with:tt) => { $then! { $with Scalable Static Elastic } };
    // Plans come from searching a `const GRID`, or from the kind's own `const fn solve`.
    (Grid $then:ident $with:tt) => { $then! { $with Classic Blocked Counting Window Timed } };
    (Solve $then:ident $with:tt) => { $then! { $with Scalable Static Cuckoo Elastic } };
}

macro_rules! match_kinds {
    ([$kind:expr, $L:ident, $body:expr $(, $otherwise:expr)?] $($Kind:ident)*) => {
        match $kind {
            $($crate::base::names::Kind::$Kind => {
                #[allow(dead_code, reason = "a caller may only ask whether the kind is listed")]
                type $L = $crate::kinds::$Kind;
                $body
            })*
            $(_ => $otherwise,)?
        }
    };
}

macro_rules! match_all_kinds {
    ($with:tt $($(#[$doc:meta])* $code:literal $Kind:ident $name:literal $module:ident,)*) => {
        match_kinds!($with $($Kind)*)
    };
}

/// Evaluates `$body` with `$L` as the kind's type. Given a row, it does so only for the kinds in
/// that row, and evaluates `$otherwise` for the rest.
macro_rules! with_kind {
    ($kind:expr, |$L:ident| $body:expr) => {
        each_kind!(match_all_kinds, $kind, $L, $body)
    };
    ($kind:expr, |$L:ident: $Row:ident| $body:expr, $otherwise:expr) => {
        kinds_with!($Row match_kinds [$kind, $L, $body, $otherwise])
    };
}

/// `with_kind!` for a body that gives a `Result`. A kind that lacks the ability gives its error.
macro_rules! with_ability {
    ($kind:expr, |$L:ident: $Ability:ident| $body:expr) => {{
        #[allow(
            unused_imports,
            reason = "the body may use a trait that goes with this one"
        )]
        use $crate::kinds::abilities::$Ability as _;
        let kind = $kind;
        with_kind!(kind, |$L: $Ability| $body, Err(kind.lacking()))
    }};
}
