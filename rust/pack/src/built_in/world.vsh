#version 120
// Reproduces Minecraft's default shading. The loader defines the macros for each kind of geometry.

varying vec4 tint;
varying vec2 uv;
varying vec2 lightUv;
varying vec3 position;

void main() {
    gl_Position = ftransform();
    position = gl_Vertex.xyz;
    uv = (gl_TextureMatrix[0] * gl_MultiTexCoord0).xy;
    lightUv = (gl_TextureMatrix[1] * gl_MultiTexCoord1).xy;
    tint = gl_Color;
#if defined TERRAIN && defined SEPARATE_AO
    tint = vec4(tint.rgb * tint.a, 1.0);
#endif
#if defined SHADED && !(defined TERRAIN && defined OLD_LIGHTING)
    // Face shading: 1.0 for top faces, 0.8 for north and south, 0.6 for east and west, 0.5 for bottom faces.
    vec3 normal = normalize(gl_Normal);
    tint.rgb *= dot(normal * normal, vec3(0.6, normal.y > 0.0 ? 1.0 : 0.5, 0.8));
#endif
}
