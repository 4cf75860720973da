//! Each thread needs its own copy of a heuristic, and a name in a file resolves to a boxed one.

/// Makes `Box<dyn $trait>` cloneable and printable, through a supertrait that every `Clone` type gets for free.
macro_rules! cloneable_box {
    ($trait:ident, $helper:ident) => {
        /// Implemented for every type that is `Clone`.
        #[diagnostic::on_unimplemented(
            message = "`{Self}` must be `Clone`, since each thread needs its own copy"
        )]
        pub trait $helper {
            #[doc(hidden)]
            fn clone_boxed(&self) -> Box<dyn $trait>;
            #[doc(hidden)]
            fn type_name(&self) -> &'static str;
        }

        impl<T: $trait + Clone> $helper for T {
            fn clone_boxed(&self) -> Box<dyn $trait> {
                Box::new(self.clone())
            }

            fn type_name(&self) -> &'static str {
                std::any::type_name::<T>()
            }
        }

        impl Clone for Box<dyn $trait> {
            fn clone(&self) -> Self {
                (**self).clone_boxed()
            }
        }

        impl std::fmt::Debug for dyn $trait {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.type_name())
            }
        }

        impl<T: $trait> From<T> for Box<dyn $trait> {
            fn from(unboxed: T) -> Self {
                Box::new(unboxed)
            }
        }
    };
}
