#version 330 compatibility
const vec4 colortex0ClearColor = vec4(0.0, 0.0, 0.2, 1.0);
in vec3 tint;

void main() {
    gl_FragData[0] = vec4(tint, 1.0);
}
