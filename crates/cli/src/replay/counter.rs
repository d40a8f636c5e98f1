//! The processor's count of cache misses, where the system grants it.

pub use self::system::Counter;

#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod system {
    use std::io::{self, ErrorKind};

    use perf_event::Builder;
    use perf_event::events::{Event, Hardware};

    /// Counts this thread's events outside the kernel, while it is asked to.
    pub struct Counter(perf_event::Counter);

    impl Counter {
        /// Counts misses of the last cache level, or says why it cannot.
        pub fn cache_misses() -> Result<Self, String> {
            Self::of(Hardware::CACHE_MISSES).map_err(|error| match error.kind() {
                ErrorKind::PermissionDenied => {
                    "the kernel denies hardware counters (see kernel.perf_event_paranoid)".into()
                }
                ErrorKind::NotFound | ErrorKind::Unsupported => {
                    "this machine offers no hardware counters".into()
                }
                _ => format!("the hardware counter does not open: {error}"),
            })
        }

        fn of(event: impl Into<Event>) -> io::Result<Self> {
            Builder::new().kind(event).build().map(Self)
        }

        /// The events during `work`, or nothing if the kernel had the hardware count something
        /// else all that time.
        pub fn during(&mut self, work: impl FnOnce()) -> io::Result<Option<f64>> {
            let before = self.0.read_count_and_time()?;
            self.0.enable()?;
            work();
            self.0.disable()?;
            let after = self.0.read_count_and_time()?;
            let wanted = (after.time_enabled - before.time_enabled) as f64;
            let counted = (after.time_running - before.time_running) as f64;
            let events = (after.count - before.count) as f64;
            Ok((counted > 0.0).then(|| events * wanted / counted))
        }
    }

    #[cfg(test)]
    mod tests {
        use perf_event::events::Software;

        use super::*;

        /// Page faults stand in for cache misses, which few virtual machines can count.
        #[test]
        fn only_the_work_is_counted_or_the_refusal_is_explained() {
            let Ok(mut counter) = Counter::of(Software::PAGE_FAULTS) else {
                assert!(Counter::cache_misses().is_err_and(|why| why.contains("counter")));
                return;
            };
            let touch = || drop(std::hint::black_box(vec![1_u8; 64 << 20]));
            let busy = counter.during(touch).unwrap().unwrap();
            touch();
            let idle = counter.during(|| ()).unwrap().unwrap();
            assert!(busy >= 32.0 && idle < 8.0, "{busy} and {idle}");
        }
    }
}

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
mod system {
    pub enum Counter {}

    impl Counter {
        pub fn cache_misses() -> Result<Self, String> {
            Err("hardware counters are read only on Linux, for x86-64 and 64-bit Arm".into())
        }

        pub fn during(&mut self, _: impl FnOnce()) -> std::io::Result<Option<f64>> {
            match *self {}
        }
    }
}
