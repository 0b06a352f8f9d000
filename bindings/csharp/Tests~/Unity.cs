using System;
using System.Reflection;

// Just enough of Unity's names to run the MonoBehaviour in the manual. It is no test of Unity.
namespace UnityEngine
{
    public struct Vector3 { public float x; }
    public class Transform { public Vector3 position = new Vector3 { x = 9 }; }
    public static class Time { public static float deltaTime = 0.5f; }

    public static class Mathf
    {
        public static float MoveTowards(float from, float to, float step) => from + Math.Max(-step, Math.Min(step, to - from));
    }

    public class MonoBehaviour
    {
        public readonly Transform transform = new Transform();
        public int GetInstanceID() => -1;

        public void SendMessage(string name) =>
            GetType().GetMethod(name, BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic).Invoke(this, null);
    }
}
