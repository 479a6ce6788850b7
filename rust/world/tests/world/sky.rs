use gdiris_pack::plan::GeometryKind::{self, *};
use gdiris_pack::plan::Settings;
use gdiris_world::{Mesh, SkyDraw, World, create_resource_placeholder, sky};
use glam::{Vec3, dvec3, vec4};

use crate::{UniformsFixture, assert_vector_near};

fn build_default_mesh(kind: GeometryKind) -> Mesh {
    sky::build_mesh(kind, &Settings::default())
}

fn iter_triangles(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|index| mesh.positions[index as usize]))
}

fn find_draw(fixture: &UniformsFixture, kind: GeometryKind) -> SkyDraw {
    fixture.uniforms.sky_draws().into_iter().find(|draw| draw.kind == kind).unwrap()
}

#[test]
fn winds_triangles_counter_clockwise() {
    for (kind, fast_clouds) in sky::KINDS.map(|kind| (kind, false)).into_iter().chain([(Clouds, true)]) {
        let mesh = sky::build_mesh(kind, &Settings { fast_clouds, ..Settings::default() });
        assert!(
            (4..50_000).contains(&mesh.positions.len()),
            "{kind:?} has {} vertices",
            mesh.positions.len()
        );
        for ([a, b, c], &first_index) in iter_triangles(&mesh).zip(mesh.indices.iter().step_by(3)) {
            let normal = mesh.normals[first_index as usize];
            assert_vector_near((b - a).cross(c - a).normalize(), normal);
            assert!(kind == Clouds || normal.dot(a) < 0.0, "{kind:?} faces away from the camera");
        }
    }
}

#[test]
fn covers_sphere_exactly_once_with_dome() {
    let compute_solid_angle = |corners: [Vec3; 3]| {
        let [a, b, c] = corners.map(|corner| corner.as_dvec3().normalize());
        2.0 * a.dot(c.cross(b)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    crate::assert_scalar_near(
        iter_triangles(&build_default_mesh(SkyDome)).map(compute_solid_angle).sum(),
        4.0 * std::f64::consts::PI,
    );
}

#[test]
fn keeps_sky_inside_far_plane() {
    for render_distance in [4.0, 32.0, 192.0, 2000.0] {
        let fixture =
            UniformsFixture::from_world(World { render_distance, time: 13200.0, ..World::default() });
        for kind in [SkyDome, Sunset, Sun, Moon, Stars] {
            let transform = find_draw(&fixture, kind).transform;
            let is_inside = |&point| transform.transform_point3(point).length() < 4.0 * render_distance;
            assert!(
                transform.determinant() > 0.0 && build_default_mesh(kind).positions.iter().all(is_inside),
                "{kind:?}"
            );
        }
    }
}

#[test]
fn selects_draws_by_time_weather_and_location() {
    let list_kinds = |world: &str| -> Vec<_> {
        UniformsFixture::from_world(ron::from_str(world).unwrap())
            .uniforms
            .sky_draws()
            .iter()
            .map(|draw| draw.kind)
            .collect()
    };
    assert_eq!(list_kinds("()"), [SkyDome, Sun, Moon, Clouds]);
    assert_eq!(list_kinds("(time: 13000)"), [SkyDome, Sunset, Sun, Moon, Stars, Clouds]);
    assert_eq!(list_kinds("(rain: 1)"), [SkyDome, Clouds, Weather]);
    assert_eq!(list_kinds(r#"(rain: 1, biome: "desert")"#), [SkyDome, Clouds]);
    assert_eq!(list_kinds("(rain: 1, eye_brightness: (0, 0))"), [SkyDome, Void, Clouds]);
    assert_eq!(list_kinds("(dimension: Nether)"), [SkyDome]);
    assert_eq!(list_kinds("(dimension: End)"), [SkyBox]);
}

#[test]
fn draws_sun_and_moon_at_uniform_positions() {
    let fixture = UniformsFixture::from_world(World { time: 12500.0, day: 6, ..World::default() });
    for (kind, uniform) in [(Sun, "sunPosition"), (Moon, "moonPosition")] {
        let center = build_default_mesh(kind).positions.iter().sum::<Vec3>() / 4.0;
        assert_vector_near(
            find_draw(&fixture, kind).transform.transform_point3(center),
            fixture.get_vector(uniform),
        );
    }
    assert_vector_near(find_draw(&fixture, Sunset).transform.transform_vector3(Vec3::X), Vec3::NEG_X);
    assert_eq!(find_draw(&fixture, Moon).uv_transform, vec4(0.25, 0.5, 0.5, 0.5));
}

#[test]
fn anchors_clouds_in_world_space() {
    let mut fixture = UniformsFixture::from_definitions("");
    fixture.camera.position = dvec3(10.0 + 384.0 * 1000.0, 70.0, -20.0);
    assert_vector_near(
        find_draw(fixture.advance(0.0), Clouds).transform.w_axis.truncate(),
        Vec3::new(-10.0, 122.0, 20.0),
    );
}

#[test]
fn generates_waning_and_waxing_moon_phases() {
    let sheet = create_resource_placeholder("minecraft:textures/environment/moon_phases.png");
    assert_eq!(Some(&sheet), sky::create_texture(Moon).as_ref());
    let count_lit_texels =
        |phase: u32| (12..20).filter(|x| sheet[(phase % 4 * 32 + x, phase / 4 * 32 + 16)][0] > 128).count();
    assert_eq!([0, 1, 2, 3, 4, 5, 6, 7].map(count_lit_texels), [8, 7, 4, 1, 0, 1, 4, 7]);
}
