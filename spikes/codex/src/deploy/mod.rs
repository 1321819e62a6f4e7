//! Deploying into homes that have hooks and servers of their own.

mod foreign;
mod homes;
mod rejections;

pub use self::foreign::spikes;
pub use self::homes::DEPLOYABLE;
pub use self::rejections::REJECTIONS;
