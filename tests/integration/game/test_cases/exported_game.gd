extends "../test_case.gd"
## An exported game contains its packs: directories (imported by the editor or not) and zips.


func run() -> void:
	assert_true(OS.has_feature("template"), "this is an exported game")
	var renderer := add_renderer("")
	for pack: String in [PACK_PATH, "res://imported", "res://zipped.zip"]:
		renderer.pack_path = pack
		await wait_for_load(renderer)
		assert_equal(renderer.report().pack, pack.get_file(), "the pack")
		assert_colors(SWAPPED_COLORS, "with " + pack)
	assert_true(
		not FileAccess.file_exists(PACK_PATH + "/shaders/lang/en_us.lang"),
		"the export preset's exclude filter applies"
	)
	var pack_paths := IrisRenderer.list_packs()
	assert_equal(
		pack_paths,
		PackedStringArray(["res://addons/gdiris/packs/default", PACK_PATH]),
		"the list of packs"
	)
	renderer.pack_path = pack_paths[0]
	await wait_for_load(renderer)
	assert_equal(renderer.get_status(), "running", "the default pack's status")
