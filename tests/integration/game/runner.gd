extends Node
## Runs the test case that the first user argument names, and quits.
##
## Deletes the player's packs and settings first, unless [code]keep_settings[/code] is an argument.

const TestCase := preload("test_case.gd")


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	if arguments[0].is_absolute_path():
		# The argument is the job file of tools/fixtures, not a test name.
		return
	var script: GDScript = load("res://test_cases/%s.gd" % arguments[0])
	if not script.can_instantiate():
		get_tree().quit(1)
		return
	var test_case: TestCase = script.new()
	test_case.arguments = arguments.slice(1)
	if not test_case.arguments.has("keep_settings"):
		_remove_directory(TestCase.PLAYER_DIRECTORY)
	add_child(test_case)
	await test_case.run()
	print("@done")
	get_tree().quit()


func _remove_directory(directory: String) -> void:
	if DirAccess.dir_exists_absolute(directory):
		for subdirectory in DirAccess.get_directories_at(directory):
			_remove_directory(directory.path_join(subdirectory))
		for file in DirAccess.get_files_at(directory):
			DirAccess.remove_absolute(directory.path_join(file))
		DirAccess.remove_absolute(directory)
