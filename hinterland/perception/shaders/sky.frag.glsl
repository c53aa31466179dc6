in vec3 v_ray;

layout(location = 0) out vec4 out_colour;
layout(location = 1) out float out_depth;
layout(location = 2) out uint out_id;

void main() {
    vec3 direction = normalize(v_ray);
    float disc = smoothstep(0.9990, 0.9996, dot(direction, sun_direction));
    out_colour = display(sky(direction) + sunlight * disc);
    out_depth = 0.0;
    out_id = 0u;
}
