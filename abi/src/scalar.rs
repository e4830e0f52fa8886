//! The numbers that other languages' arrays can hold.

macro_rules! scalars {
    ($($name:ident)*) => {
        /// The one number type that a value is made of, so that other languages can check theirs.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[cfg_attr(feature = "manifest", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "manifest", serde(rename_all = "snake_case"))]
        #[repr(u32)]
        pub enum Scalar {
            $(#[doc = concat!("`", stringify!($name), "`s, with no padding.")] $name,)*
            /// A struct, an enum, or anything else.
            #[default]
            #[cfg_attr(feature = "manifest", serde(other))]
            Other,
        }

        impl Scalar {
            /// The scalar with this discriminant.
            pub fn from_repr(repr: u32) -> Option<Self> {
                [$(Self::$name,)* Self::Other].into_iter().find(|&scalar| scalar as u32 == repr)
            }
        }
    };
}

scalars!(Bool U8 U16 U32 U64 I8 I16 I32 I64 F16 Bf16 F32 F64);
