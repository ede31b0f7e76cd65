//! What docs/case-files.md defines, written again without the product's code.

/// The outputs of SplitMix64, which `random = SEED` draws from.
pub fn splitmix(mut state: u64) -> impl Iterator<Item = u64> {
    std::iter::repeat_with(move || {
        state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ z >> 31
    })
}

/// A `.npy` file with this dtype and shape, such as `<f4` and `(2, 3)`.
pub fn npy<T: bytemuck::NoUninit>(
    dtype: &str,
    shape: &str,
    fortran_order: bool,
    data: &[T],
) -> Vec<u8> {
    let order = if fortran_order { "True" } else { "False" };
    let header = format!(
        "{:117}\n",
        format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': {shape}, }}")
    );
    [
        b"\x93NUMPY\x01\x00\x76\x00",
        header.as_bytes(),
        bytemuck::cast_slice(data),
    ]
    .concat()
}
