// A ray marched layer of cumulus clouds. Requires sky_table.glsl.

// The height is relative to the camera, so the layer works for a scene at any altitude.
const float CLOUD_BASE = 420.0;
const float CLOUD_THICKNESS = 230.0;

float volumeNoise(vec3 point) {
    const vec2 NEXT_LAYER = vec2(37.0, 17.0);
    vec2 lower = point.xz + floor(point.y) * NEXT_LAYER;
    return mix(valueNoise(lower).r, valueNoise(lower + NEXT_LAYER).r, smoothstep(0.0, 1.0, fract(point.y)));
}

// Positive inside a cloud's outline, which has a flat base and a rounded top.
float getCloudShape(vec3 point) {
    float height = (point.y - CLOUD_BASE) / CLOUD_THICKNESS;
    float cover = 0.62 * valueNoise(point.xz / 560.0).g + 0.38 * valueNoise(point.zx / 210.0).b;
    float threshold = mix(0.67 - 0.4 * CLOUD_COVER, 0.12, rainStrength);
    return cover - threshold - 0.3 * height * height - 0.4 * square(saturate(1.0 - 6.0 * height));
}

// Returns the light that clouds scatter along a ray (rgb) and their transmittance (a).
vec4 traceClouds(vec3 direction, int steps, float jitter) {
    vec4 result = vec4(0.0, 0.0, 0.0, 1.0);
    if (direction.y < 0.02) return result;

    float start = CLOUD_BASE / direction.y;
    float stepLength = min(CLOUD_THICKNESS / direction.y, 1100.0) / float(steps);
    vec3 origin = vec3(cameraPosition.x + frameTimeCounter * 5.0 * WIND, 0.0, cameraPosition.z);
    vec3 toLight = sunDirection.y > -0.1 ? sunDirection : -sunDirection;
    float cosine = dot(direction, toLight);
    vec3 direct = getTableColor(TABLE_CLOUD_LIGHT) * (0.85 + 0.14 * evaluatePhase(cosine, 0.6));
    vec3 ambient = getTableColor(TABLE_AMBIENT_LIGHT);

    for (int i = 0; i < steps && result.a > 0.03; i++) {
        vec3 point = origin + direction * (start + stepLength * (float(i) + jitter));
        float shape = getCloudShape(point);
        if (shape <= 0.0) continue;
        float detailNoise = 0.15 * volumeNoise(point / 68.0) + 0.075 * volumeNoise(point / 25.0);
        float density = saturate((shape - detailNoise) * 12.0);
        float lightOpticalDepth = max(getCloudShape(point + toLight * 45.0) - detailNoise, 0.0)
            + max(getCloudShape(point + toLight * 130.0) - 0.05, 0.0);
        float height = (point.y - CLOUD_BASE) / CLOUD_THICKNESS;
        vec3 light = direct * (0.85 * exp(-13.0 * lightOpticalDepth) + 0.15 * exp(-3.0 * lightOpticalDepth))
            + ambient * (0.52 + 0.45 * height);
        float stepOpacity = 1.0 - exp(-density * stepLength * 0.04);
        result.rgb += result.a * stepOpacity * light;
        result.a *= 1.0 - stepOpacity;
    }
    float visible = exp(-start / 7000.0) * smoothstep(0.02, 0.09, direction.y);
    return mix(vec4(0.0, 0.0, 0.0, 1.0), vec4(result.rgb, saturate((result.a - 0.03) / 0.97)), visible);
}
