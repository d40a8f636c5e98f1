//! The processor's count of cache misses, where the system grants it.

pub use self::system::Counter;

mod system {
    pub enum Counter {}

    impl Counter {
        pub fn cache_misses() -> Result<Self, String> {
            Err("this build reads no hardware counters".into())
        }

        pub fn during(&mut self, _: impl FnOnce()) -> std::io::Result<Option<f64>> {
            match *self {}
        }
    }
}
