//! Values as bytes. The layer can use no crate, so this stands in for serde.
//!
//! Both sides come from one build, so the encoding has no versions and no field names.

use std::io::{self, Read, Write};

pub trait Wire: Sized {
    fn put(&self, bytes: &mut Vec<u8>);

    /// Takes a value from the front of `bytes`, unless they are cut short or malformed.
    fn take(bytes: &mut &[u8]) -> Option<Self>;
}

/// Writes a value after its length.
pub fn send(stream: &mut impl Write, value: &impl Wire) -> io::Result<()> {
    let mut bytes = vec![0; 8];
    value.put(&mut bytes);
    let len = bytes.len() as u64 - 8;
    bytes[..8].copy_from_slice(&len.to_le_bytes());
    stream.write_all(&bytes)
}

pub fn receive<T: Wire>(stream: &mut impl Read) -> io::Result<T> {
    let mut len = [0; 8];
    stream.read_exact(&mut len)?;
    let mut bytes = Vec::new();
    let mut value = stream.take(u64::from_le_bytes(len));
    value.read_to_end(&mut bytes)?;
    T::take(&mut &bytes[..]).ok_or(io::ErrorKind::InvalidData.into())
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Wire for $number {
            #[inline]
            fn put(&self, bytes: &mut Vec<u8>) {
                bytes.extend_from_slice(&self.to_le_bytes());
            }

            #[inline]
            fn take(bytes: &mut &[u8]) -> Option<Self> {
                let (number, rest) = bytes.split_first_chunk()?;
                *bytes = rest;
                Some(Self::from_le_bytes(*number))
            }
        }
    )*};
}

numbers!(u8, i32, u32, u64, isize, usize, f32);

impl Wire for bool {
    #[inline]
    fn put(&self, bytes: &mut Vec<u8>) {
        bytes.push(u8::from(*self));
    }

    #[inline]
    fn take(bytes: &mut &[u8]) -> Option<Self> {
        u8::take(bytes).map(|byte| byte != 0)
    }
}

impl<T: Wire> Wire for Option<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.is_some().put(bytes);
        if let Some(value) = self {
            value.put(bytes);
        }
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        match bool::take(bytes)? {
            true => T::take(bytes).map(Some),
            false => Some(None),
        }
    }
}

impl<T: Wire> Wire for Box<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        T::put(self, bytes);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        T::take(bytes).map(Box::new)
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.len().put(bytes);
        self.iter().for_each(|item| item.put(bytes));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        (0..usize::take(bytes)?).map(|_| T::take(bytes)).collect()
    }
}

impl<T: Wire + Copy + Default, const N: usize> Wire for [T; N] {
    fn put(&self, bytes: &mut Vec<u8>) {
        self.iter().for_each(|item| item.put(bytes));
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = T::take(bytes)?;
        }
        Some(items)
    }
}

/// Bytes that are copied as one run, which is far quicker than a `Vec<u8>`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Blob(pub Vec<u8>);

fn put_run(run: &[u8], bytes: &mut Vec<u8>) {
    run.len().put(bytes);
    bytes.extend_from_slice(run);
}

impl Wire for Blob {
    fn put(&self, bytes: &mut Vec<u8>) {
        put_run(&self.0, bytes);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        let len = usize::take(bytes)?;
        bytes.split_off(..len).map(|run| Self(run.to_vec()))
    }
}

impl Wire for String {
    fn put(&self, bytes: &mut Vec<u8>) {
        put_run(self.as_bytes(), bytes);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        String::from_utf8(Blob::take(bytes)?.0).ok()
    }
}

/// Declares a struct whose fields are sent in order.
macro_rules! wire_struct {
    (
        $(#[$meta:meta])*
        pub struct $name:ident { $($(#[$doc:meta])* pub $field:ident: $type:ty,)* }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name { $($(#[$doc])* pub $field: $type,)* }

        impl Wire for $name {
            #[inline]
            fn put(&self, bytes: &mut Vec<u8>) {
                $(self.$field.put(bytes);)*
            }

            #[inline]
            fn take(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: Wire::take(bytes)?,)* })
            }
        }
    };
}

/// Declares an enum that is sent as the number of its variant, and then that one's fields.
macro_rules! wire_enum {
    (
        $(#[$meta:meta])*
        pub enum $name:ident {
            $($(#[$doc:meta])* $variant:ident $({ $($field:ident: $type:ty),* $(,)? })?,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub enum $name { $($(#[$doc])* $variant $({ $($field: $type),* })?,)* }

        const _: () = {
            enum Tag { $($variant),* }

            impl Wire for $name {
                fn put(&self, bytes: &mut Vec<u8>) {
                    match self {
                        $(Self::$variant $({ $($field),* })? => {
                            bytes.push(Tag::$variant as u8);
                            $($($field.put(bytes);)*)?
                        })*
                    }
                }

                #[inline]
                fn take(bytes: &mut &[u8]) -> Option<Self> {
                    const TAGS: &[Tag] = &[$(Tag::$variant),*];
                    Some(match TAGS.get(usize::from(u8::take(bytes)?))? {
                        $(Tag::$variant => Self::$variant $({ $($field: Wire::take(bytes)?),* })?,)*
                    })
                }
            }
        };
    };
}

pub(super) use {wire_enum, wire_struct};
