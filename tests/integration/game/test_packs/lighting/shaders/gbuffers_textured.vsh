#version 330 compatibility
out vec2 lightLevels;

void main() {
    gl_Position = ftransform();
    lightLevels = gl_MultiTexCoord1.xy / 240.0;
}
