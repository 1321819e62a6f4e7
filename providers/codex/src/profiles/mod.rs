//! What a profile manager needs: deploying, checking, hook payloads and metering.

mod patch;
mod payload;
mod usage;
