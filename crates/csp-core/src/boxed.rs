//! Each thread needs its own copy of a heuristic, and a name in a file resolves to a boxed one.

/// Makes `Box<dyn $trait>` cloneable and printable, and lets any implementation convert to one.
macro_rules! boxable {
    ($trait:ident) => {
        dyn_clone::clone_trait_object!($trait);

        impl std::fmt::Debug for dyn $trait {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(stringify!($trait))
            }
        }

        impl<T: $trait> From<T> for Box<dyn $trait> {
            fn from(unboxed: T) -> Self {
                Box::new(unboxed)
            }
        }
    };
}
