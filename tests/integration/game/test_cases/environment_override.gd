extends "../test_case.gd"
## GOANNA_SHADERPACK overrides the pack_path of the project's renderer, which is never opened.


func run() -> void:
	var renderer := add_renderer("res://no such pack")
	await wait_for_frames()
	assert_colors(SWAPPED_COLORS, "in the first frame")
	assert_equal(renderer.report().status, "running", "the status")
	assert_equal(renderer.report().pack, "swap pack.zip", "the pack")
	renderer.free()
	await wait_for_frames(2)
	assert_colors(SWAPPED_COLORS, "after freeing the renderer")
