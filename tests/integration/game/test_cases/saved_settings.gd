extends "../test_case.gd"
## A restart restores the pack and the options that the player selected in menu.gd.


func run() -> void:
	var renderer := IrisRenderer.new()
	renderer.pack_path = PACK_PATH
	renderer.options = {"INVERT": true}
	renderer.remember_pack = true
	add_child(renderer)
	await wait_for_load(renderer, GODOT_COLORS)
	assert_equal(renderer.report().pack, "player", "the pack")
	assert_colors(HALVED_COLORS, "with the player's pack, to which the game's options do not apply")

	# A BOM and CRLF line endings, as a Windows text editor writes them, and an invalid line.
	write_file(
		PLAYER_DIRECTORY + "/swap.txt", "\uFEFF# Comment\r\nINVERT = false\r\nnonsense\r\nGAIN=0.5"
	)
	renderer.pack_path = PACK_PATH
	await wait_for_load(renderer, HALVED_COLORS)
	assert_equal(renderer.report().pack, "swap", "the pack")
	assert_colors(HALVED_COLORS, "with saved options overriding the game's options")
	assert_equal(renderer.get_option("GAIN"), "0.5", "the option")
	assert_equal(renderer.get_pack_options().profiles[1].name, "DIM", "the second profile")
	renderer.reset_choices()
	await wait_for_load(renderer, HALVED_COLORS)
	assert_colors(INVERTED_COLORS, "with the game's options")
	renderer.options = {"INVERT": true}
	assert_equal(renderer.get_status(), "running", "the status after assigning the same options")
