fn main() {
    // The records are built into the binary, and the macro that embeds them tracks no new files.
    println!("cargo::rerun-if-changed=records");
}
