//! A path tracer. It is ordinary Rust on the `glam` and `fastrand` crates, so [`pixel`] also runs
//! on the CPU, where it gives the same bytes.

#[cfg(not(target_os = "cuda"))]
pub mod program;

use fastrand::Rng;
use glam::{Vec3, vec3};
use warpsmith::prelude::*;

const MOST_BOUNCES: usize = 12;
/// A ray ignores hits this near, which are the surface that it is leaving.
const NEAR: f32 = 2e-3;

const EYE: Vec3 = vec3(0.0, 2.3, 9.5);
const FOCUS: Vec3 = vec3(0.0, 0.7, 0.0);
const LENS_RADIUS: f32 = 0.07;
/// The width of the view, where it is in focus.
const VIEW_WIDTH: f32 = 8.6;

/// What a surface does with light.
#[derive(Clone, Copy, DeviceCopy)]
pub enum Material {
    /// Scatters it everywhere.
    Matte,
    /// Reflects it.
    Metal {
        /// 0 for a mirror.
        roughness: f32,
    },
    /// Reflects some, and bends the rest.
    Glass {
        /// The index of refraction.
        index: f32,
    },
    /// Gives it off.
    Lamp,
}

/// A ball that rests on the floor.
#[derive(Clone, Copy, DeviceCopy)]
pub struct Ball {
    /// Its centre; `y` points up, and is also the radius.
    pub centre: [f32; 3],
    /// The share of red, green and blue that it passes on, or a lamp's light.
    pub colour: [f32; 3],
    /// Its surface.
    pub material: Material,
}

/// Draws the balls, with `samples` paths through each pixel.
#[kernel(block = (8, 16))]
pub fn trace(balls: &[Ball], samples: usize, image: EachAt<[u8; 3], 2>) {
    let shape = image.shape();
    for (at, out) in image {
        *out = pixel(balls, samples, at, shape);
    }
}

/// The colour at one row and column of a picture.
pub fn pixel(balls: &[Ball], samples: usize, at: [usize; 2], shape: [usize; 2]) -> [u8; 3] {
    let mut rng = Rng::with_seed((at[0] * shape[1] + at[1]) as u64).fork();
    let light: Vec3 =
        (0..samples).map(|_| Ray::from_eye(at, shape, &mut rng).light(balls, &mut rng)).sum();
    let mean = light / samples as f32;
    // Bright light rolls off instead of clipping, and the root is near enough to sRGB's curve.
    mean.to_array().map(|light| (255.0 * (1.2 * light / (light + 0.8)).sqrt()) as u8)
}

#[derive(Clone, Copy)]
struct Ray {
    from: Vec3,
    /// Of length 1.
    direction: Vec3,
}

struct Hit {
    point: Vec3,
    /// Points out of the object.
    normal: Vec3,
    colour: Vec3,
    material: Material,
}

impl Ray {
    fn from_eye([row, column]: [usize; 2], [rows, columns]: [usize; 2], rng: &mut Rng) -> Self {
        let up = Vec3::X.cross(FOCUS - EYE).normalize();
        let x = column as f32 + rng.f32() - columns as f32 / 2.0;
        let y = rows as f32 / 2.0 - row as f32 - rng.f32();
        let target = FOCUS + (Vec3::X * x + up * y) * (VIEW_WIDTH / columns as f32);
        let from = EYE + LENS_RADIUS * any_direction(rng);
        Self { from, direction: (target - from).normalize() }
    }

    /// Follows the ray until it meets a lamp or the sky.
    fn light(mut self, balls: &[Ball], rng: &mut Rng) -> Vec3 {
        let (mut light, mut passed) = (Vec3::ZERO, Vec3::ONE);
        for _ in 0..MOST_BOUNCES {
            let Some(hit) = self.first_hit(balls) else {
                return light + passed * sky(self.direction);
            };
            passed *= hit.colour;
            let direction = match hit.material {
                Material::Matte => {
                    light += passed * sunlight(&hit, balls, rng);
                    hit.normal + any_direction(rng)
                }
                Material::Metal { roughness } => {
                    self.direction.reflect(hit.normal) + roughness * any_direction(rng)
                }
                Material::Glass { index } => through_glass(self.direction, hit.normal, index, rng),
                Material::Lamp => return light + passed,
            };
            self = Self { from: hit.point, direction: direction.normalize_or(hit.normal) };
        }
        light
    }

    fn first_hit(self, balls: &[Ball]) -> Option<Hit> {
        let to_floor = -self.from.y / self.direction.y;
        let (mut distance, mut nearest) = (if to_floor > NEAR { to_floor } else { f32::MAX }, None);
        for ball in balls {
            let to_centre = Vec3::from(ball.centre) - self.from;
            let (along, radius) = (to_centre.dot(self.direction), ball.centre[1]);
            let inside = along * along + radius * radius - to_centre.length_squared();
            if inside > 0.0 {
                let half = inside.sqrt();
                let to_ball = if along - half > NEAR { along - half } else { along + half };
                if NEAR < to_ball && to_ball < distance {
                    (distance, nearest) = (to_ball, Some(ball));
                }
            }
        }
        let point = self.from + distance * self.direction;
        match nearest {
            Some(&Ball { centre, colour, material }) => {
                let normal = (point - Vec3::from(centre)).normalize();
                Some(Hit { point, normal, colour: colour.into(), material })
            }
            None => (distance < f32::MAX).then(|| floor(point)),
        }
    }
}

fn floor(point: Vec3) -> Hit {
    let is_light = (point.x.floor() as i32 ^ point.z.floor() as i32) & 1 == 0;
    let colour = Vec3::splat(if is_light { 0.62 } else { 0.2 });
    Hit { point, normal: Vec3::Y, colour, material: Material::Matte }
}

fn sky(direction: Vec3) -> Vec3 {
    vec3(0.9, 0.42, 0.22).lerp(vec3(0.02, 0.07, 0.26), direction.y.abs().sqrt().sqrt())
}

/// Few rays would meet the sun by chance, so each matte hit looks for it.
fn sunlight(hit: &Hit, balls: &[Ball], rng: &mut Rng) -> Vec3 {
    let direction = (vec3(-0.8, 0.4, 0.3) + 0.08 * any_direction(rng)).normalize();
    let facing = direction.dot(hit.normal);
    let is_lit = facing > 0.0 && Ray { from: hit.point, direction }.first_hit(balls).is_none();
    if is_lit { facing * vec3(1.5, 1.1, 0.7) } else { Vec3::ZERO }
}

fn through_glass(direction: Vec3, outward: Vec3, index: f32, rng: &mut Rng) -> Vec3 {
    let enters = direction.dot(outward) < 0.0;
    let (normal, ratio) = if enters { (outward, 1.0 / index) } else { (-outward, index) };
    // Schlick's approximation of the share that is reflected.
    let head_on = ((1.0 - index) / (1.0 + index)).powi(2);
    let reflected = head_on + (1.0 - head_on) * (1.0 + direction.dot(normal)).powi(5);
    let bent = direction.refract(normal, ratio);
    if bent == Vec3::ZERO || rng.f32() < reflected { direction.reflect(normal) } else { bent }
}

fn any_direction(rng: &mut Rng) -> Vec3 {
    loop {
        let point = 2.0 * vec3(rng.f32(), rng.f32(), rng.f32()) - 1.0;
        if (1e-6..1.0).contains(&point.length_squared()) {
            return point.normalize();
        }
    }
}
