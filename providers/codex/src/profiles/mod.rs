//! What a profile manager needs: deploy, doctor, hook payloads and metering.
