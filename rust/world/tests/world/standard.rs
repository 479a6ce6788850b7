use std::f32::consts::{FRAC_PI_2, PI, TAU};

use gdiris_pack::plan::{Settings, ShadowSettings};
use gdiris_world::{Dimension, Medium, Uniforms, World, get_block_traits};
use glam::{Mat4, Quat, Vec3, dvec3, vec3};

use crate::{UniformsFixture, assert_scalar_near, assert_vector_near};

fn create_fixture_at_time(time: f64) -> UniformsFixture {
    UniformsFixture::from_world(World { time, ..World::default() })
}

fn create_fixture_with_shadow(configure: impl FnOnce(&mut ShadowSettings)) -> UniformsFixture {
    let mut settings = Settings::default();
    configure(&mut settings.shadow);
    let mut fixture = UniformsFixture::new(&settings, "");
    fixture.advance(0.0);
    fixture
}

#[test]
fn computes_sunrise_and_sunset_at_documented_times() {
    assert_vector_near(create_fixture_at_time(6000.0).get_vector("sunPosition"), Vec3::Y * 100.0);
    assert_scalar_near(create_fixture_at_time(6000.0).get_scalar("sunAngle"), 0.25);
    assert_scalar_near(create_fixture_at_time(12785.0).get_scalar("sunAngle"), 0.5);
    assert_scalar_near(create_fixture_at_time(23215.0).get_scalar("sunAngle"), 0.0);
    assert!(create_fixture_at_time(23215.0).get_vector("sunPosition").x > 99.9);

    let midnight = create_fixture_at_time(18000.0);
    assert_scalar_near(midnight.get_scalar("shadowAngle"), 0.25);
    assert_vector_near(midnight.get_vector("shadowLightPosition"), Vec3::Y * 100.0);
    assert_vector_near(midnight.get_vector("moonPosition"), Vec3::Y * 100.0);
}

#[test]
fn matches_sun_and_shadow_direction_to_pack_formula() {
    let tilt = -40f32;
    let mut fixture = UniformsFixture::new(&Settings { sun_path_rotation: tilt, ..Settings::default() }, "");
    fixture.camera.rotation = Quat::from_rotation_y(1.0) * Quat::from_rotation_x(0.3);
    for time in (0..24000).step_by(700) {
        fixture.world.time = time.into();
        fixture.advance(0.0);
        let day = (time as f32 / 24000.0 - 0.25).rem_euclid(1.0);
        let angle = (day + (0.5 - 0.5 * (day * PI).cos() - day) / 3.0) * TAU;
        let (sin, cos) = tilt.to_radians().sin_cos();
        let sun = vec3(-angle.sin(), angle.cos() * cos, -angle.cos() * sin);
        assert_vector_near(
            fixture.get_vector("sunPosition") / 100.0,
            fixture.get_matrix("gbufferModelView").transform_vector3(sun),
        );
        assert_vector_near(
            fixture.get_matrix("shadowModelView").transform_vector3(sun * sun.y.signum()),
            Vec3::Z,
        );
    }
}

#[test]
fn derives_time_and_shadow_light_from_sun_direction() {
    for time in [0.0, 3000.0, 6000.0, 12785.0, 15000.0, 22000.0] {
        let sun = create_fixture_at_time(time).get_vector("sunPosition").as_dvec3();
        let revolutions = (-sun.x).atan2(sun.y) / std::f64::consts::TAU;
        let actual = gdiris_world::compute_time_of_day(revolutions.rem_euclid(1.0));
        assert!(
            ((actual - time + 1.0).rem_euclid(24000.0) - 1.0).abs() < 0.1,
            "expected time {time}, got {actual}"
        );
    }
    let sun = vec3(0.0, 0.6, 0.8);
    let fixture = UniformsFixture::from_world(World { sun_direction: Some(sun * 3.0), ..World::default() });
    assert_vector_near(fixture.get_vector("shadowLightPosition"), sun * 100.0);
    assert_vector_near(fixture.uniforms.shadow_matrices().0.transform_vector3(sun), Vec3::Z);
}

#[test]
fn includes_eye_offset_in_shadow_projection() {
    let (model_view, projection) =
        create_fixture_with_shadow(|shadow| shadow.interval_size = 0.0).uniforms.shadow_matrices();
    assert_vector_near(model_view.transform_point3(Vec3::ZERO), Vec3::ZERO);
    assert_vector_near(projection.project_point3(vec3(160.0, -80.0, 99.95)), vec3(1.0, -0.5, -1.0));
    assert_vector_near(projection.project_point3(vec3(0.0, 0.0, -156.0)), Vec3::Z);

    let perspective =
        create_fixture_with_shadow(|shadow| shadow.fov = Some(90.0)).get_matrix("shadowProjection");
    assert_scalar_near(perspective.project_point3(Vec3::X * 50.0).x.into(), 0.5);
}

#[test]
fn measures_negative_shadow_planes_from_player() {
    for (near, far, half_depth) in [(-227.0, 227.0, 227.0), (-1.0, -1.0, 192.0)] {
        let fixture = create_fixture_with_shadow(|shadow| {
            shadow.near_plane = near;
            shadow.far_plane = far;
        });
        let scale = Mat4::from_scale(vec3(1.0 / 160.0, 1.0 / 160.0, -1.0 / half_depth));
        assert!(fixture.get_matrix("shadowProjection").abs_diff_eq(scale, 1e-7));
    }
}

#[test]
fn snaps_shadow_view_to_interval_grid() {
    let mut fixture = create_fixture_at_time(3000.0);
    let mut transform_fixed_point = |x: f64| {
        fixture.camera.position = dvec3(x, 70.5, -3.5);
        let point = (dvec3(5.0, 64.0, 5.0) - fixture.camera.position).as_vec3();
        fixture.advance(0.0).get_matrix("shadowModelView").transform_point3(point)
    };
    assert_vector_near(transform_fixed_point(-1.9), transform_fixed_point(-0.1));
    assert_scalar_near(transform_fixed_point(-0.1).distance(transform_fixed_point(0.1)).into(), 2.0);
}

#[test]
fn delays_previous_values_by_one_frame_after_first() {
    let mut fixture = UniformsFixture::from_definitions("");
    fixture.camera.position = dvec3(1.0, 70.0, -2.25);
    fixture.camera.rotation = Quat::from_rotation_y(FRAC_PI_2);
    fixture.advance(0.1);
    let first = fixture.get_matrix("gbufferModelView");
    assert_vector_near(first.transform_point3(Vec3::NEG_X), Vec3::NEG_Z);
    assert_eq!(fixture.get_matrix("gbufferPreviousModelView"), first);
    assert_eq!(fixture.get_vector("previousCameraPosition"), vec3(1.0, 70.0, -2.25));
    assert_eq!(fixture.get_vector("cameraPositionInt"), vec3(1.0, 70.0, -3.0));
    assert_eq!(fixture.get_vector("cameraPositionFract"), vec3(0.0, 0.0, 0.75));
    assert_eq!(fixture.get_scalar("frameCounter"), 0.0);

    fixture.camera.rotation = Quat::IDENTITY;
    fixture.advance(0.1);
    assert_eq!(fixture.get_matrix("gbufferPreviousModelView"), first);
    assert_eq!(fixture.get_scalar("frameCounter"), 1.0);
    assert_scalar_near(
        fixture.get_matrix("gbufferProjection").project_point3(Vec3::NEG_Z * 768.0).z.into(),
        1.0,
    );
}

#[test]
fn preserves_camera_movement_across_rebase() {
    let mut fixture = UniformsFixture::from_definitions("");
    fixture.camera.position = dvec3(29999.0, 70.0, -95000.0);
    assert_eq!(fixture.advance(0.0).get_vector("cameraPosition"), vec3(29999.0, 70.0, -5000.0));
    fixture.camera.position.x = 30002.0;
    assert_eq!(fixture.advance(0.0).get_vector("cameraPosition").x, 2.0);
    assert_eq!(fixture.get_vector("previousCameraPosition").x, -1.0);
    assert_eq!(fixture.get_vector("cameraPositionInt").x, 30002.0);
}

#[test]
fn wraps_time_and_frame_counters() {
    let mut fixture = create_fixture_at_time(24000.0 * 9.0 + 50.5);
    assert_eq!(["worldTime", "worldDay", "moonPhase"].map(|name| fixture.get_scalar(name)), [50.0, 9.0, 1.0]);
    assert_eq!(fixture.advance(3601.5).get_scalar("frameTimeCounter"), 1.5);
    for _ in 1..720_719 {
        fixture.advance(0.0);
    }
    assert_eq!(fixture.get_scalar("frameCounter"), 720_719.0);
    assert_eq!(fixture.advance(0.0).get_scalar("frameCounter"), 0.0);
}

#[test]
fn smooths_wetness_and_eye_brightness_by_half_life() {
    let mut fixture = UniformsFixture::from_world(World { rain: 1.0, ..World::default() });
    assert_eq!(fixture.get_scalar("wetness"), 1.0);
    fixture.world.rain = 0.0;
    assert_scalar_near(fixture.advance(30.0).get_scalar("wetness"), 0.5);
    fixture.world.rain = 1.0;
    assert_scalar_near(fixture.advance(10.0).get_scalar("wetness"), 0.75);
    fixture.world.eye_brightness = [15, 0];
    assert_eq!(fixture.advance(1.0).get_vector("eyeBrightnessSmooth"), vec3(180.0, 60.0, 0.0));
}

#[test]
fn applies_and_removes_uniform_overrides() {
    let mut fixture = UniformsFixture::from_definitions("float doubled = blindness * 2");
    fixture.world =
        ron::from_str(r#"(uniforms: {"blindness": [0.25], "blindnes": [1]}, eye_medium: Lava)"#).unwrap();
    assert_eq!(fixture.advance(0.0).get_scalar("doubled"), 0.5);
    assert_eq!(fixture.get_scalar("isEyeInWater"), 2.0);
    let messages: Vec<_> =
        fixture.world.uniforms.keys().filter_map(|name| gdiris_world::check_uniform_name(name)).collect();
    assert_eq!(messages, [r#""blindnes" is not a standard uniform; did you mean "blindness"?"#]);
    fixture.world.uniforms.clear();
    assert_eq!(fixture.advance(0.0).get_scalar("blindness"), 0.0);
    assert!(ron::from_str::<World>("(tiem: 0)").is_err());
}

#[test]
fn derives_climate_from_biome_and_dimension() {
    let mut fixture = UniformsFixture::from_definitions(
        "bool matches = biome == BIOME_SNOWY_TAIGA && biome_category == CAT_TAIGA",
    );
    assert_eq!(fixture.advance(0.0).get_scalar("matches"), 0.0);
    fixture.world.biome = "minecraft:snowy_taiga".into();
    fixture.advance(0.0);
    assert_eq!(
        ["matches", "biome_precipitation", "temperature"].map(|name| fixture.get_scalar(name)),
        [1.0, 2.0, -0.5]
    );

    let nether =
        UniformsFixture::from_world(World { dimension: Dimension::Nether, rain: 1.0, ..World::default() });
    assert_eq!(
        ["hasCeiling", "hasSkylight", "rainStrength"].map(|name| nether.get_scalar(name)),
        [1.0, 0.0, 0.0]
    );
    assert!(nether.get_scalar("cloudHeight").is_nan());
}

#[test]
fn computes_sky_and_fog_colors_unless_overridden() {
    assert!(
        create_fixture_at_time(6000.0)
            .get_vector("skyColor")
            .abs_diff_eq(vec3(120.0, 167.0, 255.0) / 255.0, 0.005)
    );
    assert_eq!(create_fixture_at_time(18000.0).get_vector("skyColor"), Vec3::ZERO);
    let water = World { eye_medium: Medium::Water, ..World::default() };
    assert!(UniformsFixture::from_world(water.clone()).uniforms.fog_color().x < 0.1);
    assert_eq!(
        UniformsFixture::from_world(World { fog_color: Some(Vec3::X), ..water }).uniforms.fog_color(),
        Vec3::X
    );
}

#[test]
fn starts_sky_fog_at_camera() {
    let fixture = create_fixture_at_time(6000.0);
    let get_sky_scalar = |name| fixture.uniforms.get(fixture.uniforms.sky_slot(name).unwrap()).columns[0][0];
    assert_eq!(["fogStart", "fogEnd"].map(get_sky_scalar), [0.0, 192.0]);
    assert_scalar_near(fixture.get_scalar("fogStart"), 172.8);
}

#[test]
fn colors_lightmap_by_time_and_block_light() {
    let read_texel = |fixture: &UniformsFixture, block: usize, sky: usize| {
        fixture.uniforms.lightmap().as_chunks::<4>().0[sky * 16 + block]
    };
    let noon = create_fixture_at_time(6000.0);
    let mut night = create_fixture_at_time(18000.0);
    assert_eq!(read_texel(&noon, 0, 15), [251, 251, 251, 255]);
    assert_eq!(read_texel(&noon, 0, 0), [25, 25, 25, 255]);
    let [red, _, blue, _] = read_texel(&night, 0, 15);
    assert!(red < 90 && blue > red + 20);
    let [red, green, blue, _] = read_texel(&night, 8, 0);
    assert!(red > green && green > blue);
    night.world.uniforms.insert("nightVision".into(), vec![1.0]);
    assert_eq!(read_texel(night.advance(0.0), 0, 0), [252, 252, 252, 255]);
}

#[test]
fn derives_block_traits_from_name_and_state() {
    let blocks =
        ["minecraft:torch", "furnace", "furnace:facing=east:lit=true", "campfire:lit=false", "mod:torch"];
    assert_eq!(blocks.map(|block| get_block_traits(block).emission), [14, 0, 13, 0, 0]);
    assert_eq!(["water:level=3", "ice"].map(|block| get_block_traits(block).fluid), [true, false]);
}

/// Run with `GDIRIS_BLESS=1` to regenerate the tables in `docs/uniforms.md`.
#[test]
fn keeps_uniform_docs_in_sync_with_table() {
    const HEADING: &str = "## Standard uniforms\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/uniforms.md");
    let actual = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let expected =
        format!("{}{HEADING}{}", actual.split_once(HEADING).unwrap().0, Uniforms::format_reference());
    if std::env::var_os("GDIRIS_BLESS").is_some() {
        std::fs::write(path, expected).unwrap();
    } else {
        assert!(actual == expected, "docs/uniforms.md is out of date; run this test with GDIRIS_BLESS=1");
    }
}
