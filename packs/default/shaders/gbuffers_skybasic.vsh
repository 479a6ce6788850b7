#version 330 compatibility

// deferred1.fsh draws the sky, so the built-in sky geometry is moved outside the clip volume.

void main() {
    gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
}
