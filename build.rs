fn main() {
    // The migrations are embedded, and the compiler does not notice a new file by itself.
    println!("cargo:rerun-if-changed=migrations");
}
