use warpsmith::pipeline::{Consumer, Producer};
use warpsmith::{TensorMap, Tile};

type Row = Tile<[f32; 32]>;

fn read_after_handing_back(stages: &mut Consumer<Row, 2>) -> f32 {
    let stage = stages.wait();
    drop(stage);
    stage.get([0])
}

fn filled_twice(stages: &mut Producer<Row, 2>, map: &TensorMap<[f32; 32]>) {
    let stage = stages.wait();
    stage.fill(|tile, loaded| map.load(tile, [0], loaded));
    stage.fill(|tile, loaded| map.load(tile, [32], loaded));
}

fn main() {}
