out vec3 v_ray;
flat out float v_hours;

void main() {
    vec2 corner = vec2(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0);
    v_ray = to_ray * vec3(corner, 1.0);
    v_hours = clock.x;
    gl_Position = vec4(corner, 1.0, 1.0);
}
