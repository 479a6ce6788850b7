use fastrand::Rng;

use super::*;

fn create_omni_light(position: Vec3, range: f32) -> PunctualLight {
    PunctualLight {
        position,
        range,
        scaled_direction: Vec3::NEG_Z,
        cos_cone_angle: PunctualLight::OMNI_COS_CONE_ANGLE,
        cone_exponent: 1.0,
    }
}

fn generate_vector(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

#[test]
fn attenuates_by_distance_cone_and_normal() {
    let omni_light = create_omni_light(Vec3::ZERO, 10.0);
    let grid = LightGrid::new(&[omni_light]);
    assert_eq!(grid.sample(Vec3::ZERO), 1.0);
    assert_eq!(grid.sample(Vec3::X * 5.0), 0.75);
    assert_eq!(grid.sample_surface(Vec3::X * 5.0, Vec3::X), 0.375);
    assert_eq!(grid.sample(Vec3::X * 10.5), 0.0);

    let grid = LightGrid::new(&[PunctualLight {
        scaled_direction: Vec3::X * 0.5,
        cos_cone_angle: 0.7,
        ..omni_light
    }]);
    assert_eq!(grid.sample(Vec3::X * 5.0), 0.375);
    assert_eq!(grid.sample(Vec3::Y * 5.0), 0.0);
}

#[test]
fn attenuates_spot_light_by_cone_exponent_and_incidence() {
    let spot_light = PunctualLight {
        scaled_direction: Vec3::X,
        cos_cone_angle: 0.6,
        ..create_omni_light(Vec3::ZERO, 10.0)
    };
    let assert_light = |light: PunctualLight, position, normal, expected: f32| {
        let actual = LightGrid::new(&[light]).sample_surface(position, normal);
        assert!(
            (actual - expected).abs() < 1e-5,
            "{actual} at {position} with the normal {normal}, expected {expected}"
        );
    };
    // The cosine of 0.8 is halfway between the axis and the edge.
    let halfway = Vec3::new(4.0, 3.0, 0.0);
    assert_light(spot_light, halfway, Vec3::ZERO, 0.75 * 0.75);
    assert_light(PunctualLight { cone_exponent: 0.5, ..spot_light }, halfway, Vec3::ZERO, 0.75 * 0.5);
    assert_light(spot_light, Vec3::X * 5.0, Vec3::NEG_X, 0.75);
    assert_light(spot_light, Vec3::X * 5.0, Vec3::new(-0.36, 0.8, 0.48), 0.75 * 0.6_f32.sqrt());
    assert_light(spot_light, Vec3::X * 5.0, Vec3::Y, 0.75 * 0.5);
}

#[test]
fn matches_brute_force() {
    let mut rng = Rng::with_seed(1);
    let far_center = Vec3::new(1e5, 0.0, -1e5);
    for (center, extent, max_range) in
        [(Vec3::ZERO, 3000.0, 500.0f32), (Vec3::ZERO, 5.0, 4.0), (far_center, 200.0, 30.0)]
    {
        let lights: Vec<_> = (0..3000)
            .map(|_| PunctualLight {
                position: center + generate_vector(&mut rng) * extent,
                range: 0.5 * (2.0 * max_range).powf(rng.f32()),
                scaled_direction: generate_vector(&mut rng).normalize() * rng.f32(),
                cos_cone_angle: if rng.bool() { PunctualLight::OMNI_COS_CONE_ANGLE } else { rng.f32() },
                cone_exponent: 0.1 + rng.f32(),
            })
            .collect();
        let grid = LightGrid::new(&lights);
        for light in &lights {
            let position = light.position + generate_vector(&mut rng) * light.range;
            let normal = generate_vector(&mut rng).normalize();
            let expected = lights.iter().map(|light| light.evaluate(position, normal)).fold(0.0, f32::max);
            assert_eq!(grid.sample_surface(position, normal), expected, "at {position}");
        }
    }
}

#[test]
fn visits_only_nearby_lights() {
    let mut rng = Rng::with_seed(2);
    let mut lights: Vec<_> = (0..4000)
        .map(|_| create_omni_light(generate_vector(&mut rng) * Vec3::new(1000.0, 5.0, 1000.0), 6.0))
        .collect();
    lights.push(create_omni_light(Vec3::ZERO, 500.0));
    let grid = LightGrid::new(&lights);
    let visit_count: usize = lights.iter().map(|light| grid.find_candidates(light.position).count()).sum();
    assert!(visit_count < 8 * lights.len(), "{visit_count} visits");
}

#[test]
fn ignores_invalid_lights() {
    let valid = create_omni_light(Vec3::ZERO, 10.0);
    let grid = LightGrid::new(&[
        PunctualLight { position: Vec3::NAN, ..valid },
        PunctualLight { position: Vec3::MAX, ..valid },
        PunctualLight { range: f32::NAN, ..valid },
        PunctualLight { range: -1.0, ..valid },
        PunctualLight { scaled_direction: Vec3::ZERO, ..valid },
        PunctualLight { cos_cone_angle: f32::NAN, ..valid },
    ]);
    assert_eq!(grid.sample(Vec3::X), 0.0);
    assert_eq!(grid.sample(Vec3::NAN), 0.0);
    assert_eq!(LightGrid::new(&[]).sample(Vec3::ZERO), 0.0);
    assert_eq!(LightGrid::new(&[PunctualLight { range: 1e12, ..valid }]).sample(Vec3::X * 1e5), 1.0);
}

#[test]
fn size_depends_only_on_the_light_count() {
    let light_with_27_cells = create_omni_light(Vec3::splat(4.0), 7.9);
    let get_size = |light_count| LightGrid::new(&vec![light_with_27_cells; light_count]).size();
    assert_eq!(get_size(0), get_size(64));
    assert_eq!(get_size(1025), get_size(2048));
    assert_eq!(get_size(MAX_CAPACITY + 1), [1024, 4096]);
}
