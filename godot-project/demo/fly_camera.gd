extends Camera3D
## Hold the right mouse button to look. WASD moves, E and Q move up and down, Shift moves faster.

const SPEED := 12.0
const FAST_SPEED_MULTIPLIER := 4.0
const RADIANS_PER_PIXEL := 0.003
const KEY_DIRECTIONS: Dictionary[Key, Vector3] = {
	KEY_W: Vector3.FORWARD,
	KEY_S: Vector3.BACK,
	KEY_A: Vector3.LEFT,
	KEY_D: Vector3.RIGHT,
	KEY_E: Vector3.UP,
	KEY_Q: Vector3.DOWN,
}


func _unhandled_input(event: InputEvent) -> void:
	var button := event as InputEventMouseButton
	if button != null and button.button_index == MOUSE_BUTTON_RIGHT:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED if button.pressed else Input.MOUSE_MODE_VISIBLE
	var motion := event as InputEventMouseMotion
	if motion != null and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		rotation.y -= motion.relative.x * RADIANS_PER_PIXEL
		rotation.x = clampf(rotation.x - motion.relative.y * RADIANS_PER_PIXEL, -PI / 2, PI / 2)


func _process(delta: float) -> void:
	var direction := Vector3.ZERO
	for key in KEY_DIRECTIONS:
		if Input.is_physical_key_pressed(key):
			direction += KEY_DIRECTIONS[key]
	var speed := (
		SPEED * (FAST_SPEED_MULTIPLIER if Input.is_physical_key_pressed(KEY_SHIFT) else 1.0)
	)
	position += basis * direction.normalized() * speed * delta
