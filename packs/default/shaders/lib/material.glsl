// Reads the material inputs of the current fragment. Requires surface.glsl.

#define VARYING in
#include "/lib/varyings.glsl"

uniform sampler2D gtexture;
uniform sampler2D normals;
uniform sampler2D specular;
uniform vec4 entityColor;
uniform float alphaTestRef;

// Normal and specular maps in the LabPBR layout.
void applySurfaceMaps(inout Surface surface) {
    vec2 tangentNormal = texture(normals, uvAndLight.xy).xy * 2.0 - 1.0;
    vec4 specularSample = texture(specular, uvAndLight.xy);
    if (dot(tangentNormal, tangentNormal) > 1e-3 && dot(tangent.xyz, tangent.xyz) > 1e-6) {
        vec3 unitTangent = normalize(tangent.xyz);
        vec3 bitangent = cross(unitTangent, surface.normal) * sign(tangent.w);
        float normalZ = sqrt(saturate(1.0 - dot(tangentNormal, tangentNormal)));
        surface.normal = normalize(unitTangent * tangentNormal.x + bitangent * tangentNormal.y
            + surface.normal * normalZ);
    }
    surface.smoothness = specularSample.r;
    if (specularSample.g > 0.9) surface.material = MATERIAL_METAL;
    if (specularSample.a < 1.0) surface.emission = max(surface.emission, specularSample.a);
}

Surface readSurface(out float alpha) {
    #ifdef UNTEXTURED
        vec4 color = tint;
    #else
        vec4 color = texture(gtexture, uvAndLight.xy) * vec4(tint.rgb, 1.0);
    #endif
    // Lines and particles may have no normal.
    vec3 normal = dot(faceNormal, faceNormal) > 1e-6 ? normalize(faceNormal) : vec3(0.0, 1.0, 0.0);
    Surface surface = Surface(color.rgb, 0.0, normal, MATERIAL_PLAIN, uvAndLight.z, uvAndLight.w, 1.0, 0.0);

    #if defined TERRAIN
        surface.occlusion = tint.a;
        if (block == BLOCK_LEAVES) surface.material = MATERIAL_LEAVES;
        if (block == BLOCK_PLANT || block == BLOCK_PLANT_TOP) surface.material = MATERIAL_PLANT;
        if (block == BLOCK_GLOWING) surface.emission = smoothstep(0.5, 1.0, max(color.r, max(color.g, color.b)));
    #elif !defined UNTEXTURED
        color.a *= tint.a;
        surface.albedo = mix(color.rgb, entityColor.rgb, entityColor.a);
    #endif
    #ifdef SURFACE_MAPS
        #ifndef UNTEXTURED
            applySurfaceMaps(surface);
        #endif
    #endif
    alpha = color.a;
    return surface;
}
