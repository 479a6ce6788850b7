#version 330 compatibility
out vec3 tint;

void main() {
    gl_Position = ftransform();
    tint = gl_Color.grb;
}
