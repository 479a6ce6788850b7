extends "../test_case.gd"
## With only GOANNA_SHADERPACK set, the main window uses the pack from its first frame.


func run() -> void:
	await wait_for_frames()
	assert_colors(SWAPPED_COLORS, "in the first frame")
