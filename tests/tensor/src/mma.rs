use warpsmith::arch::Arch;
use warpsmith::prelude::*;
use warpsmith::tensor::mma::{
    ColumnMajor, Element, Factor, Left, Loads, Order, Right, RowMajor, Sums, Tile,
};
use warpsmith::tensor::{self, E4m3, E5m2, Tf32};

pub type Output<'a, T> = Shaped<'a, Cells<T>, 2>;

const fn oldest(capability: u32) -> Arch {
    match capability {
        75 => Arch::SM_75,
        80 => Arch::SM_80,
        _ => Arch::SM_89,
    }
}

/// Adds a 16 by `K` times a `K` by 8 matrix to `c`.
#[kernel(block = 32, requires = oldest(SM))]
pub fn by_elements<T: Factor<K, Sum: DeviceCopy> + DeviceCopy, const K: usize, const SM: u32>(
    a: Matrix<T>,
    b: Matrix<T>,
    c: Output<T::Sum>,
) {
    let mut sums = Sums::from_fn(|at| c.get(at));
    sums.add_product(Left::<T, K>::from_fn(|at| a[at]), Right::from_fn(|at| b[at]));
    sums.for_each(|at, sum| c.set(at, sum));
}

#[inline(always)]
fn each_place([rows, columns]: [usize; 2]) -> impl Iterator<Item = [usize; 2]> {
    (block().rank()..rows * columns).step_by(32).map(move |i| [i / columns, i % columns])
}

#[inline(always)]
fn staged<'a, T: Element, const ROWS: usize, const COLUMNS: usize, O: Order>(
    cells: &'a Cells<T>,
    from: Matrix<T>,
) -> Tile<'a, T, ROWS, COLUMNS, O> {
    let tile = Tile::new(cells);
    each_place([ROWS, COLUMNS]).for_each(|at| tile.set(at, from[at]));
    block().sync();
    tile
}

/// Adds a 32 by 64 times a 64 by 16 matrix to `c`, through tiles of the orders `A` and `B`.
#[kernel(block = 32, requires = oldest(SM))]
pub fn by_tiles<
    T: Factor<K, Sum: DeviceCopy> + Loads<A, RowMajor> + Loads<B, ColumnMajor> + DeviceCopy,
    A: Order,
    B: Order,
    const K: usize,
    const SM: u32,
>(
    a: Matrix<T>,
    b: Matrix<T>,
    c: Output<T::Sum>,
) {
    let (left, right) = (shared!([T; 2560]), shared!([T; 2560]));
    let a = staged::<T, 32, 64, A>(left, a);
    let b = staged::<T, 64, 16, B>(right, b);
    for unit in 0..4 {
        unroll!(1);
        let [row, column] = [unit / 2 * 16, unit % 2 * 8];
        let mut sums = Sums::from_fn(|[y, x]| c.get([row + y, column + x]));
        for k in (0..64).step_by(K) {
            sums.add_product(a.left::<K>([row, k]), b.right([k, column]));
        }
        sums.for_each(|[y, x], sum| c.set([row + y, column + x], sum));
    }
}

instance! {
    pub mma_f16 = by_elements<F16, 16, 75>;
    pub mma_f64 = by_elements<f64, 8, 80>;
    pub mma_f64_shallow = by_elements<f64, 4, 80>;
    pub mma_i8 = by_elements<i8, 32, 80>;
    pub mma_u8_shallow = by_elements<u8, 16, 80>;
    pub mma_e5m2 = by_elements<E5m2, 32, 89>;
    pub tiles_f16 = by_tiles<F16, RowMajor, ColumnMajor, 16, 75>;
    pub tiles_f16_turned = by_tiles<F16, ColumnMajor, RowMajor, 8, 75>;
    pub tiles_bf16 = by_tiles<Bf16, RowMajor, ColumnMajor, 8, 80>;
    pub tiles_bf16_turned = by_tiles<Bf16, ColumnMajor, RowMajor, 16, 80>;
    pub tiles_tf32 = by_tiles<Tf32, RowMajor, ColumnMajor, 8, 80>;
    pub tiles_tf32_shallow = by_tiles<Tf32, RowMajor, ColumnMajor, 4, 80>;
    pub tiles_i8_shallow = by_tiles<i8, RowMajor, ColumnMajor, 16, 80>;
    pub tiles_u8 = by_tiles<u8, RowMajor, ColumnMajor, 32, 80>;
    pub tiles_e4m3 = by_tiles<E4m3, RowMajor, ColumnMajor, 32, 89>;
}

/// Stores sums that number their places in a tile of 16 by 16, from `column` on.
#[kernel(block = 32)]
pub fn store_numbered<O: Order>(column: usize, out: Output<F16>) {
    let cells = shared!([F16; 384]);
    let tile = Tile::<F16, 16, 16, O>::new(cells);
    tile.store([0, column], Sums::from_fn(|[y, x]| (8 * y + x) as f32), F16::from_f32);
    block().sync();
    each_place([16, 8]).for_each(|[y, x]| out.set([y, x], tile.get([y, column + x])));
}

instance! {
    pub store_rows = store_numbered<RowMajor>;
    pub store_columns = store_numbered<ColumnMajor>;
}

/// Transposes four matrices of 8 by 8 three times, and so once.
#[kernel(block = 32, requires = Arch::SM_90)]
pub fn transpose_matrices(rows: &Cells<Wide<u16>>) {
    let (staged, lane) = (shared!([Wide<u16>; 32]), block().rank());
    staged.set(lane, rows.get(lane));
    for pass in 0..3 {
        block().sync();
        let matrices: [u32; 4] = match pass {
            0 => tensor::load_matrices(staged, lane),
            _ => tensor::load_matrices_transposed(staged, lane),
        };
        block().sync();
        match pass {
            0 => tensor::store_matrices_transposed(staged, lane, matrices),
            _ => tensor::store_matrices(staged, lane, matrices),
        }
    }
    block().sync();
    rows.set(lane, staged.get(lane));
}
