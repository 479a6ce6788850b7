// The vertex stage of the gbuffers programs. TERRAIN is defined for blocks.

#include "/lib/common.glsl"
#define VARYING out
#include "/lib/varyings.glsl"
#ifdef TERRAIN
    #include "/lib/wind.glsl"
#endif

in vec4 at_tangent;

void main() {
    vec2 light = ((gl_TextureMatrix[1] * gl_MultiTexCoord1).xy * 16.0 - 0.5) / 15.0;
    uvAndLight = vec4((gl_TextureMatrix[0] * gl_MultiTexCoord0).xy, clamp(light, 0.0, 1.0));
    tint = gl_Color;
    mat3 toPlayer = mat3(gbufferModelViewInverse) * gl_NormalMatrix;
    faceNormal = toPlayer * gl_Normal;
    tangent = vec4(toPlayer * at_tangent.xyz, at_tangent.w);
    position = viewToPlayer((gl_ModelViewMatrix * gl_Vertex).xyz);
    #ifdef TERRAIN
        block = getBlockId();
        position = applyWind(position);
    #else
        block = 0;
    #endif
    gl_Position = gl_ProjectionMatrix * (gbufferModelView * vec4(position, 1.0));
}
