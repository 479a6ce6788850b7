//! Compiles a spatial shader, and captures its error from Godot's log, which is the only place that has it.

use std::thread::ThreadId;

use godot::classes::logger::ErrorType;
use godot::classes::{Engine, ILogger, Os, RenderingServer, ScriptBacktrace};
use godot::obj::EngineEnum;
use godot::prelude::*;

use crate::rid::{ServerRid, query_render_thread};

pub struct ShaderError {
    /// Counted from 1.
    pub line: u32,
    pub message: String,
}

/// Records the last shader error of one thread. Errors of other threads belong to the game's shaders.
#[derive(GodotClass)]
#[class(no_init, tool, internal, base = Logger)]
struct IrisShaderLog {
    thread: ThreadId,
    error: Option<ShaderError>,
}

#[godot_api]
impl ILogger for IrisShaderLog {
    fn log_error(
        &mut self,
        _function: GString,
        _file: GString,
        line: i32,
        message: GString,
        _rationale: GString,
        _editor_notify: bool,
        error_type: i32,
        _backtraces: Array<Gd<ScriptBacktrace>>,
    ) {
        if error_type == ErrorType::SHADER.ord() && std::thread::current().id() == self.thread {
            self.error = Some(ShaderError { line: line.cast_unsigned(), message: message.to_string() });
        }
    }
}

pub fn compile_shader(code: &str) -> Result<ServerRid, ShaderError> {
    let shader = ServerRid(RenderingServer::singleton().shader_create());
    // Runs the calls that the game has queued, which may include errors of its own, before the log is captured.
    RenderingServer::singleton().force_sync();
    let rid = shader.0;
    let code = code.to_owned();
    let error = query_render_thread(move || {
        let mut log = Gd::from_object(IrisShaderLog { thread: std::thread::current().id(), error: None });
        Os::singleton().add_logger(&log);
        // With the project setting `disable_stderr`, Godot passes no error to any logger.
        let prints_errors = Engine::singleton().is_printing_error_messages();
        Engine::singleton().set_print_error_messages(true);
        RenderingServer::singleton().shader_set_code(rid, &code);
        Engine::singleton().set_print_error_messages(prints_errors);
        Os::singleton().remove_logger(&log);
        log.bind_mut().error.take()
    });
    error.map_or(Ok(shader), Err)
}
