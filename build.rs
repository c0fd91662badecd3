//! Migrations and the console are compiled in, so a new file of either must cause a build.

fn main() {
    println!("cargo::rerun-if-changed=migrations");
    println!("cargo::rerun-if-changed=console/app");
}
