extends "../test_case.gd"
## Each kind of invalid pack reports its cause, and the previous rendering continues.

const VERSION_LINE := "#version 330 compatibility\n"
const MAIN_FUNCTION := "void main() { gl_FragColor = vec4(f()); }"
## For each pack name: a substring of the expected error, and the files that override a valid pack.
const INVALID_PACKS: Dictionary[String, Array] = {
	"image": ["marker.png", {"marker.png": "no image"}],
	"raw":
	[
		"short.dat",
		{
			"short.dat": "abc",
			"shaders.properties":
			"customTexture.marker=short.dat TEXTURE_2D RGBA8 4 4 RGBA UNSIGNED_BYTE"
		}
	],
	"cycle": ["lib/settings.glsl:1", {"lib/settings.glsl": '#include "settings.glsl"'}],
	"recursion":
	["final.fsh:2", {"final.fsh": VERSION_LINE + "float f() { return f(); }\n" + MAIN_FUNCTION}],
	"chain": ["final.fsh:2", {"final.fsh": VERSION_LINE + MAIN_FUNCTION}],
	"geometry":
	["gbuffers_textured.fsh:2", {"gbuffers_textured.fsh": VERSION_LINE + MAIN_FUNCTION}],
}


func run() -> void:
	var expected_errors := {
		"res://nowhere": "nowhere", PLAYER_DIRECTORY + "/truncated.zip": "truncated.zip"
	}
	for pack in INVALID_PACKS:
		var path := PLAYER_DIRECTORY.path_join(pack)
		copy_directory(PACK_PATH, path)
		for file: String in INVALID_PACKS[pack][1]:
			write_file(path.path_join("shaders").path_join(file), INVALID_PACKS[pack][1][file])
		expected_errors[path] = INVALID_PACKS[pack][0]
	var zip := FileAccess.get_file_as_bytes("res://valid.zip")
	FileAccess.open(PLAYER_DIRECTORY + "/truncated.zip", FileAccess.WRITE).store_buffer(
		zip.slice(0, -100)
	)

	var renderer := add_renderer("")
	var messages: Array[String] = []
	renderer.pack_failed.connect(messages.append)
	for previous_colors: Array[Color] in [GODOT_COLORS, SWAPPED_COLORS]:
		for path: String in expected_errors:
			renderer.pack_path = path
			await wait_for_load(renderer, previous_colors)
			assert_colors(previous_colors, "after " + path)
			assert_equal(renderer.get_status(), "failed", "the status of " + path)
			assert_equal(messages, [renderer.get_error()], "the pack_failed messages")
			assert_true(
				renderer.get_error().contains(expected_errors[path]),
				renderer.get_error() + " names its cause"
			)
			messages.clear()
		renderer.pack_path = "res://valid.zip"
		await wait_for_load(renderer, previous_colors)
		assert_colors(SWAPPED_COLORS, "with a valid pack")
