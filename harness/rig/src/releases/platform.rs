//! Platforms, as npm packages name them.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Platform(&'static str);

impl Platform {
    /// The platforms for which a pin is locked.
    pub const ALL: [Self; 4] =
        [Self("linux-x64"), Self("linux-arm64"), Self("darwin-x64"), Self("darwin-arm64")];

    pub const CURRENT: Self =
        Self::ALL[2 * cfg!(target_os = "macos") as usize + cfg!(target_arch = "aarch64") as usize];

    pub fn name(self) -> &'static str {
        self.0
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0)
    }
}
