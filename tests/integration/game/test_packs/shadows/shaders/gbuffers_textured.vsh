#version 330 compatibility
uniform mat4 gbufferModelViewInverse;
uniform mat4 shadowModelView;
uniform mat4 shadowProjection;
out vec3 shadowCoordinate;

void main() {
    gl_Position = ftransform();
    vec4 playerPosition = gbufferModelViewInverse * gl_ModelViewMatrix * gl_Vertex;
    shadowCoordinate = 0.5 + 0.5 * (shadowProjection * shadowModelView * playerPosition).xyz;
}
