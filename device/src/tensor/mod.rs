//! The tensor cores, which multiply small matrices. Shapes and layouts are types, so operands that
//! do not fit together do not compile.
