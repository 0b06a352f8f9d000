using Bt;
using Class = AwkwardTree.Class;

class Awkward : AwkwardTree.IHost
{
    public string Calls = "";

    public Status New(Call call, string text, string maybe, ref Class? kind, ref string scratch)
    {
        Calls += $"{text} {maybe} {kind} {scratch}";
        kind = Class.u20bb7;
        scratch = "a";
        return Status.Running;
    }

    public void HaltNew_(Call call, ref string scratch) => Calls += $", halted with {scratch}";

    public Status HaltNew(Call call)
    {
        Calls += ", cleaned up";
        return Status.Success;
    }

    public void HaltHaltNew(Call call) => Calls += "?";
    public bool Log(Call call, float? real, Vec3? vector) => real == null && vector?.Z == 3;
    public bool Assert(Call call, Handle who) => false;
    public string ToString_(Call call, Class kind) => kind == Class.WalkFast_ ? "b" : null;
    public Class? BtCall(Call call) => Class.WalkFast_;
}
