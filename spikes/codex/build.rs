fn main() {
    // The macro that embeds this folder does not track its files.
    println!("cargo::rerun-if-changed=facts");
}
