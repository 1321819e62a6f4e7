//! The inputs that obligations need and that only a CLI's stage can know.

mod core;
mod profiles;
mod sessions;

pub use self::core::*;
pub use self::profiles::*;
pub use self::sessions::*;
