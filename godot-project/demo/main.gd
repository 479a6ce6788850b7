extends Node
## Opens the interactive demo, or renders each job of a job file and quits.
##
## The harness writes the job file and passes its path as the first user argument.

const Job := preload("job.gd")
const InteractiveDemo := preload("interactive_demo.gd")


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	if arguments.is_empty():
		push_error("Missing argument: the path of a job file. Start the demo with tools/run.")
		get_tree().quit(1)
		return
	var jobs: Array = JSON.parse_string(FileAccess.get_file_as_string(arguments[0]))
	for config: Dictionary in jobs:
		if config.interactive:
			add_child(InteractiveDemo.new(config))
			return
		print("@job")
		var job := Job.new(config)
		add_child(job)
		await job.run()
		job.queue_free()
		await get_tree().process_frame
	print("@done")
	get_tree().quit()
