extends "../test_case.gd"
## With an unsupported rendering method or display server, every load fails and the game continues.


func run() -> void:
	await get_tree().process_frame
	var renderer := add_renderer(PACK_PATH)
	var menu := IrisPackMenu.new()
	var overlay := IrisDebugOverlay.new()
	for control: Control in [menu, overlay]:
		control.position.x = 1000.0
		add_child(control)
	for attempt in 3:
		renderer.reload()
		await wait_until(
			func() -> bool: return renderer.get_status() == "failed", "the load to fail"
		)
	await get_tree().process_frame
	var status_text: String = menu.find_child("Status", true, false).text
	var advice := "Shader packs do not work with the current graphics mode."
	assert_equal(status_text, advice + "\n" + renderer.get_error(), "the menu's status text")
	assert_equal(renderer.read_buffer("colortex0"), null, "a buffer")
	if DisplayServer.get_name() == "headless":
		print("@note skipped: the image comparison needs a display")
	else:
		await wait_for_frames()
		var image := get_viewport().get_texture().get_image().get_data()
		renderer.free()
		get_window().get_node("IrisRenderer").free()
		await wait_for_frames(2)
		assert_true(
			get_viewport().get_texture().get_image().get_data() == image,
			"the image is the same with no renderer"
		)
