// Water surface shading. Requires lighting.glsl and fog.glsl.

#include "/lib/clouds.glsl"
#include "/lib/underwater.glsl"
#include "/lib/waves.glsl"

uniform sampler2D colortex4; // the opaque scene
uniform sampler2D depthtex1; // its depth

const float WATER_REFRACTIVE_INDEX = 1.33;

float getOpaqueDepth(vec2 uv) {
    return texelFetch(depthtex1, ivec2(clamp(uv, 0.0, 0.9999) * getViewSize()), 0).r;
}

// Marches a ray in screen space until it passes behind the scene. Returns the hit's colour (rgb) and confidence (a).
vec4 traceScreen(vec3 origin, vec3 direction) {
    const int STEPS = 22;
    const int REFINEMENTS = 5;
    float nearDistance = 0.0;
    float farDistance = 0.2 + 0.01 * length(origin);
    for (int i = 0; i < STEPS; i++) {
        vec3 screen = playerToScreen(origin + direction * farDistance);
        if (screen.xy != clamp(screen.xy, 0.0, 1.0) || screen.z > 1.0) break;
        if (getOpaqueDepth(screen.xy) < screen.z) {
            float stepLength = farDistance - nearDistance;
            float behind = farDistance;
            for (int j = 0; j < REFINEMENTS; j++) {
                float middle = 0.5 * (nearDistance + behind);
                vec3 probe = playerToScreen(origin + direction * middle);
                if (getOpaqueDepth(probe.xy) < probe.z) {
                    behind = middle;
                    screen = probe;
                } else {
                    nearDistance = middle;
                }
            }
            // Reject the hit and continue if the ray only passed behind a much nearer surface.
            vec3 hitPosition = screenToPlayer(screen.xy, getOpaqueDepth(screen.xy));
            if (distance(hitPosition, origin + direction * behind) < 0.5 + 1.5 * stepLength) {
                vec2 margin = min(screen.xy, 1.0 - screen.xy);
                return vec4(textureLod(colortex4, screen.xy, 0.0).rgb, saturate(min(60.0 * margin.x, 12.0 * margin.y)));
            }
        }
        nearDistance = farDistance;
        farDistance *= 1.35;
    }
    return vec4(0.0);
}

vec3 getWaterReflection(vec3 position, vec3 direction, float skyLight) {
    vec4 scene = vec4(0.0);
    #ifdef WATER_REFLECTIONS
        scene = traceScreen(position, direction);
        if (scene.a >= 1.0) return scene.rgb;
    #endif
    if (isEyeInWater == 1) return mix(applyWaterFog(vec3(0.0), far, skyLight), scene.rgb, scene.a);
    vec3 sky = sampleSkyTable(direction);
    #ifdef CLOUDS
        vec4 clouds = traceClouds(direction, 4, 0.5);
        sky = sky * clouds.a + clouds.rgb;
    #endif
    return mix(sky * smoothstep(0.3, 0.9, skyLight), scene.rgb, scene.a);
}

// Returns the refracted colour of the scene behind the surface. `normalOffset` is the wave normal minus the face
// normal.
vec3 getWaterRefraction(vec3 position, vec3 normalOffset, vec2 uv, float skyLight) {
    float rayLength = length(position);
    float thickness = length(screenToPlayer(uv, getOpaqueDepth(uv))) - rayLength;
    vec2 refractedUv = uv + (mat3(gbufferModelView) * normalOffset).xy * min(thickness, 2.0) * 0.6 / (2.0 + rayLength);
    float refractedThickness = length(screenToPlayer(refractedUv, getOpaqueDepth(refractedUv))) - rayLength;
    // Use the refracted position only if its surface is behind the water.
    if (refractedThickness > 0.0) {
        uv = refractedUv;
        thickness = refractedThickness;
    }
    vec3 behind = textureLod(colortex4, uv, 0.0).rgb;
    return isEyeInWater == 1 ? behind : applyWaterFog(behind, max(thickness, 0.0) + 0.3, skyLight);
}

vec3 shadeWater(Surface surface, vec3 position, vec2 pixel) {
    vec3 view = normalize(position);
    vec3 face = faceforward(surface.normal, view, surface.normal);
    float foreshortening = sqrt(max(-dot(face, view), 0.01));
    float pixelSize = 2.0 * length(position) / (viewHeight * gbufferProjection[1][1] * foreshortening);
    vec3 world = position + cameraPosition;
    vec2 slope = getWaveSlope(world.xz + world.y * (1.0 - abs(face.y)), pixelSize);
    if (rainStrength > 0.0) {
        float rainfall = rainStrength * smoothstep(0.9, 1.0, surface.skyLight);
        slope += getRippleSlope(world.xz) * rainfall * saturate(1.0 - 8.0 * pixelSize);
    }
    vec3 normal = normalize(face - vec3(slope.x, 0.0, slope.y));

    // Total internal reflection at grazing angles, when viewed from below.
    float cosine = -dot(normal, view);
    if (isEyeInWater == 1) cosine = sqrt(saturate(1.0 - square(WATER_REFRACTIVE_INDEX) * (1.0 - square(cosine))));
    vec3 reflected = reflect(view, normal);
    reflected -= 2.0 * face * min(dot(reflected, face), 0.0);

    vec3 below = getWaterRefraction(position, normal - face, pixel / getViewSize(), surface.skyLight);
    vec3 color = mix(below, getWaterReflection(position, reflected, surface.skyLight), fresnel(cosine, 0.04));
    vec3 highlight = getTableColor(TABLE_DIRECT_LIGHT)
        * getSpecularHighlight(normal, view, 0.86 - 0.15 * saturate(pixelSize), 0.02);
    if (highlight.r > 0.002) color += highlight * getSunVisibility(position, face, surface.skyLight, dither(pixel));
    return color;
}
