//! Real releases: fetched through the user's own `npm`, checked against a digest, and cached.

mod cache;
mod error;
mod npm;
mod package;
mod platform;

pub use self::cache::{Cache, CachedRelease, Wanted};
pub use self::error::FetchError;
pub use self::npm::{Listing, digest, ensure_published, latest, listing};
pub use self::package::Package;
pub use self::platform::Platform;
