extends "../test_case.gd"
## The overlay measures each pass and displays a buffer, but only while it is visible.


func run() -> void:
	var renderer := add_renderer(PACK_PATH)
	renderer.options = {"INVERT": true}
	var overlay := IrisDebugOverlay.new()
	overlay.position.x = 1000.0
	add_child(overlay)
	var pass_list: Label = overlay.find_child("Passes", true, false)
	await wait_until(
		func() -> bool: return pass_list.text.contains("final"),
		"the overlay to list the pass final"
	)
	assert_true(renderer.get_gpu_times()["final"] > 0.0, "the GPU time of final is positive")

	var buffer_selector: OptionButton = overlay.find_child("Buffers", true, false)
	buffer_selector.select(
		range(buffer_selector.item_count).map(buffer_selector.get_item_text).find("colortex0")
	)
	await wait_for_frames(2)
	var corner := get_viewport().get_texture().get_image().get_pixel(2, 2)
	assert_equal(
		corner.to_html(),
		SWAPPED_COLORS[1].to_html(),
		"the corner, which shows the wall before final"
	)

	overlay.hide()
	await wait_for_frames(2)
	assert_true(not renderer.measure_gpu_time, "a hidden overlay measures nothing")
	assert_equal(renderer.shown_buffer, "", "the shown buffer")
